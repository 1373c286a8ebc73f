"""The public views, each after those that it reads."""

from linernotes.warehouse import tables
from linernotes.warehouse.columns import columns
from linernotes.warehouse.schema import Macro, Table, View
from linernotes.warehouse.tables.reviews import REVIEW_COLUMNS

_OWN = {
    "valid_from": ("TIMESTAMP", "When this version was first seen (UTC)."),
    "valid_to": ("TIMESTAMP", "When this version was seen to have ended (UTC). Null while it holds."),
    "position": ("BIGINT", "The track's place in the playlist, from 1."),
    "changed_at": ("TIMESTAMP", "When the change was first seen (UTC)."),
    "change": ("VARCHAR", "`added` or `removed`. A playlist that is gone has all its tracks removed."),
    "audio_status": ("VARCHAR", "The track's status in `previews`, or `pending` before it is tried."),
    "tag_status": (
        "VARCHAR",
        "`ok`; `audio_only`; `no_match` if its album was looked up in vain; or `not_looked_up`. "
        "A year alone does not count as a tag.",
    ),
    "tag.scope": ("VARCHAR", "Whose tag it is: the `track`'s own, its `album`'s or its `artist`'s."),
    "year": ("BIGINT", "The earliest year among the track's and its album's tags: a reissue's is later."),
    "audio_tag.position": ("BIGINT", "The tag's place in `tag_probabilities`, from 1."),
    "probability": ("FLOAT", "How likely the audio network finds the tag, from 0 to 1."),
    "mean.embedding": ("FLOAT[]", "The mean over its distinct tracks."),
    "embedding_tracks": ("BIGINT", "The number of tracks on which the mean rests."),
    "genre": ("VARCHAR", "The genre's name in our lexicon, such as `deep house`."),
    "family": ("VARCHAR", "The broadest genre above it, such as `electronic`, or else itself."),
    "term": ("VARCHAR", "`tag …` or `artist …`; `track …` for a track without an artist."),
}
_PLAYLIST = (
    "source playlist_id title description owner n_tracks observed_at raw_title raw_description "
    "train_only track_ids content_hash stored_at"
)


def _like(table: Table, doc: str) -> View:
    return View(table.name, doc, tuple(column for column in table.columns if column.name != "origin"))


_SHAPED = (
    View(
        "playlist_history",
        "Every version of every playlist, with the time span in which it held.",
        columns(f"{_PLAYLIST} valid_from valid_to", _OWN),
    ),
    _like(tables.PLAYLIST_FOLLOWERS, "Each playlist's followers over time. A count holds until the next."),
    View("playlists", "Each playlist as it is now.", columns(f"{_PLAYLIST} followers", _OWN)),
    View(
        "playlist_tracks",
        "The tracks of each current playlist.",
        columns("source playlist_id position track_id", _OWN),
    ),
    _like(
        tables.TRACKS, "Each track of a catalogue or of any playlist's history, and their matches on Deezer."
    ),
    _like(tables.TRACK_ALIASES, "Which track each one was matched to. They share a vector and tags."),
    View(
        "playlist_changes",
        "Each track that joined or left a playlist after its first version. A new order is no change, "
        "nor is a new id for the same song: one with the same ISRC, match, or artist and title.",
        columns("source playlist_id changed_at track_id change", _OWN),
    ),
    _like(tables.FEED_FILES, "Each file of each feed, and what last became of it."),
    _like(tables.ALBUM_LOOKUPS, "What each provider last said about each album."),
    View(
        "previews",
        "Whether each track's audio could be had and, if not, why.",
        columns("track_id preview.status detail stored_at", _OWN),
    ),
    _like(tables.AUDIO_EMBEDDINGS, "A vector per track and encoder version: its own, or else its match's."),
    View(
        "audio_tag_names",
        "The 50 tags that the audio network knows.",
        columns("audio_tag.position tag words", _OWN),
    ),
    View(
        "audio_tags",
        "Each track's probability of each of those tags.",
        columns("track_id tag probability", _OWN),
    ),
    View(
        "track_tags",
        "Each track's tags: its own, its album's and its main artist's, and those of its match.",
        columns("track_id kind tag provider words tag.observed_at tag.scope", _OWN),
    ),
    View(
        "track_genres",
        "A row per track and genre, however its tags spell it. The audio's tags count only if no other does.",
        columns("track_id genre family", _OWN),
    ),
    View(
        "track_years",
        "The year of each track that has a year among its tags.",
        columns("track_id year", _OWN),
    ),
    View(
        "track_values",
        "Numbers about each track, with a row per date: its own, or else its match's.",
        columns("track_id value.name track.value value.provider value.observed_at stored_at", _OWN),
    ),
    View(
        "track_coverage",
        "For each track, whether it has audio and tags, and why not.",
        columns("track_id audio_status tag_status", _OWN),
    ),
    _like(tables.TAG_EMBEDDINGS, "One vector per tag word and encoder version; unknown words are left out."),
    View(
        "playlist_vectors",
        "The mean audio vector of each playlist that has audio, by the audio encoder in the settings.",
        columns("source playlist_id mean.embedding embedding_tracks", _OWN),
    ),
    View(
        "playlist_terms",
        "A row for each tag and main artist of each of a playlist's distinct tracks.",
        columns("source playlist_id term", _OWN),
    ),
    View(
        "training_runs",
        "One row per trained model, with all that rebuilds its training set.",
        tables.TRAINING_RUNS.columns + columns("table_versions audio_encoder tag_encoder", _OWN),
    ),
    View(
        "caption_reviews",
        tables.CAPTION_REVIEWS.doc,
        tables.CAPTION_REVIEWS.columns + columns("is_undone", REVIEW_COLUMNS),
    ),
    View(
        "approved_captions",
        "The approved caption that is in force for each current playlist and language.",
        columns(
            "source playlist_id language decided.title decided.description approved_at needs_review",
            REVIEW_COLUMNS,
        ),
    ),
    View(
        "audit_results",
        tables.AUDIT_RESULTS.doc,
        columns(
            "audit measure annotator audit.value spread trained_on analysis audit.inputs_hash stored_at", _OWN
        ),
    ),
)
_NAMES = {view.name for view in _SHAPED}
# Every other public table is a view as it is.
VIEWS = (
    *_SHAPED,
    *(_like(table, table.doc) for table in tables.TABLES if table.is_public and table.name not in _NAMES),
)

# A parameter cannot be called `track_id`: DuckDB would confuse it with that column, even inside the views.
MACROS = (
    Macro("playlists_as_of", ("time",), "The rows of `playlists` as they were at a time (UTC)."),
    Macro(
        "similar_tracks",
        ("track", "k"),
        "The k nearest to a track id: `track_id, title, artist, similarity, basis`. The similarity is the "
        "cosine of vectors by the audio encoder in the settings if the track has one, else of its tags and "
        "main artist. A matched track is listed once, under its match. An unknown id is an error.",
    ),
    Macro(
        "similar_playlists",
        ("playlist", "k"),
        "The k nearest to a playlist id: `source, playlist_id, title, similarity, basis`. The similarity is "
        "the cosine of `playlist_vectors` if the playlist has audio, else of counts of tags and artists. "
        "An unknown id is an error.",
    ),
)
