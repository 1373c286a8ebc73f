"""How much captions depend on who wrote them."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import NO_TEXT, STAYS, GoesWith, Text
from linernotes.warehouse.schema import Table

_OWN = {
    "audit.position": ("BIGINT", "The caption's place in its audit, from 1."),
    "item_id": ("VARCHAR", "The clip or playlist that the caption describes."),
    "author.annotator": ("VARCHAR", "Who wrote the caption."),
    "audit.caption": ("VARCHAR", "The caption. A playlist's is its title and its description."),
    "aspects": ("VARCHAR[]", "The author's own list of the caption's aspects, if the table has one."),
    "music": ("FLOAT[]", "A vector for what the caption describes. Null if there is none."),
    "music_basis": ("VARCHAR", "What `music` was made from: `audio`, or `tags` for playlists without audio."),
    "text": ("VARCHAR", "The text that was embedded."),
    "file_hash": ("VARCHAR", "The SHA-256 of the audio file."),
    "space": ("VARCHAR", "What was mapped: `text`, `audio` or `tags`."),
    "x": ("DOUBLE", "Across the map, from 0 to 1."),
    "y": ("DOUBLE", "Down the map, from 0 to 1."),
}

TEXT_EMBEDDINGS = Table(
    "text_embeddings",
    "One vector per audited caption and text encoder version.",
    key=("text", "encoder_version"),
    columns=columns("text encoder_version encoder dimensions embedding stored_at", _OWN),
    on_delete=STAYS,
    text=Text(learned="text"),
)
CLIP_EMBEDDINGS = Table(
    "clip_embeddings",
    "One vector per audited audio file and audio encoder version.",
    key=("file_hash", "encoder_version"),
    columns=columns("file_hash encoder_version encoder dimensions embedding stored_at", _OWN),
    on_delete=STAYS,
    text=NO_TEXT,
)
AUDIT_CAPTIONS = Table(
    "audit_captions",
    "The captions of each audit, with their authors and their music.",
    key=("audit", "position"),
    columns=columns(
        "audit audit.position item_id author.annotator audit.caption aspects music music_basis stored_at",
        _OWN,
    ),
    on_delete=(GoesWith("audited", "audit item_id"),),
    text=Text(quoted="annotator caption aspects"),
)
AUDIT_MAPS = Table(
    "audit_maps",
    "Where t-SNE puts each audited caption, by its text and by its music.",
    key=("audit", "space", "position"),
    columns=columns("audit space audit.position x y stored_at", _OWN),
    on_delete=STAYS,
    text=NO_TEXT,
)
AUDIT_RESULTS = Table(
    "audit_results",
    "How much captions depend on who wrote them.",
    key=("audit", "analysis", "measure", "annotator", "trained_on"),
    columns=columns(
        "audit analysis measure annotator trained_on audit.value spread audit.inputs_hash stored_at", _OWN
    ),
    on_delete=STAYS,
    text=Text(quoted="annotator trained_on"),
)
