"""The public views, each after those that it reads."""

from warehouse import tables
from warehouse.columns import columns
from warehouse.schema import Table, View

_PLAYLIST = (
    "source playlist_id title description owner n_tracks observed_at raw_title raw_description "
    "train_only track_ids content_hash stored_at"
)


def _like(table: Table, doc: str | None = None) -> View:
    return View(table.name, doc or table.doc, table.columns)


VIEWS = (
    View(
        "playlist_history",
        "Every version of every playlist, with the time span in which it held.",
        columns(f"{_PLAYLIST} valid_from valid_to"),
    ),
    View("playlists", "Each playlist as it is now.", columns(_PLAYLIST)),
    View(
        "playlist_tracks",
        "The tracks of each current playlist.",
        columns("source playlist_id position track_id"),
    ),
    _like(tables.REFRESHES),
    _like(tables.TRACKS, "Each track that a playlist holds or once held, and their matches on Deezer."),
    _like(tables.TRACK_ALIASES, "Which track each one was matched to. They share a vector and tags."),
    _like(tables.ALBUM_LOOKUPS, "What each provider last said about each album."),
    _like(tables.PREVIEWS, "Whether each track's audio could be had and, if not, why."),
    View(
        "track_tags",
        "Each track's tags: its own, its album's and its main artist's, and those of its match.",
        columns("track_id kind tag provider words tag.observed_at"),
    ),
    View(
        "track_coverage",
        "For each track, whether it has audio and tags, and why not.",
        columns("track_id audio_status tag_status"),
    ),
    _like(tables.AUDIO_EMBEDDINGS, "A vector per track and encoder version: its own, or else its match's."),
    _like(tables.TAG_EMBEDDINGS, "One vector per tag word and encoder version; unknown words are left out."),
    _like(tables.DATASET),
    _like(tables.TRAINING_SETS),
    _like(tables.TRAINING_RUNS),
    _like(tables.TRAINING_EPOCHS),
    _like(tables.PREDICTIONS),
    _like(tables.SUGGESTED_CAPTIONS),
    _like(tables.SCORES),
)
