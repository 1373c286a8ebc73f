"""The vectors of tracks and tag words."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import NO_TEXT, WITH_ITS_TRACK, GoesWith, Text
from linernotes.warehouse.schema import Table

_OWN = {
    "word": ("VARCHAR", "A lower-case word of some tag."),
    "tag_probabilities": (
        "FLOAT[]",
        "The network's 50 tag probabilities, if it gives any: see `audio_tags`.",
    ),
}

AUDIO_EMBEDDINGS = Table(
    "audio_embeddings",
    "One vector per track and audio encoder version.",
    key=("track_id", "encoder_version"),
    columns=columns(
        "track_id encoder_version encoder dimensions embedding tag_probabilities stored_at", _OWN
    ),
    on_delete=WITH_ITS_TRACK,
    text=NO_TEXT,
)
PREVIEWS = Table(
    "previews",
    "A row each time the outcome of fetching a track's audio changed; the latest holds.",
    key=("track_id", "stored_at"),
    columns=columns("track_id stored_at preview.status detail fingerprint encoder_version", _OWN),
    on_delete=WITH_ITS_TRACK,
    text=Text(quoted="detail"),
)
TAG_EMBEDDINGS = Table(
    "tag_embeddings",
    "One row per word and tag encoder version. The vector is null for a word that the encoder lacks.",
    key=("word", "encoder_version"),
    columns=columns("word encoder_version encoder dimensions embedding stored_at", _OWN),
    on_delete=(GoesWith("word", "word"),),
    text=NO_TEXT,
)
