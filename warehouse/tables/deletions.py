"""The record of what was deleted."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import NO_TEXT, GoesWith
from linernotes.warehouse.schema import Table

_OWN = {
    "deleted": ("VARCHAR", "A digest of the kind and the name of what was deleted."),
    "is_purged": ("BOOLEAN", "Whether it is kept out of imports too."),
    "hidden.track_id": (
        "VARCHAR",
        "The track from which `tag` is hidden. Null for the audio network's tag on all.",
    ),
    "hidden.tag": ("VARCHAR", "A tag, in lower case, that a track would otherwise inherit."),
    "of_playlist": ("VARCHAR", "For a digest of a playlist's content: the digest of that playlist."),
    "of_source": ("VARCHAR", "And the digest of its source."),
}

DELETIONS = Table(
    "deletions",
    "What was deleted, and so is kept out of refreshes.",
    key=("deleted", "of_playlist"),
    columns=columns("deleted is_purged hidden.track_id hidden.tag stored_at of_playlist of_source", _OWN),
    on_delete=(GoesWith("purged track", "track_id"), GoesWith("purged tag", "tag")),
    text=NO_TEXT,
    is_public=False,
)
