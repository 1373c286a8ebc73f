"""What editors decided about captions."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import WITH_ITS_PLAYLIST, Loses, Text, without_deleted_tracks
from linernotes.warehouse.schema import Table

REVIEW_COLUMNS = {
    "language": ("VARCHAR", "The caption's language, such as `en`."),
    "decision": (
        "VARCHAR",
        "`approved`, `rejected`, `dismissed` for a flag in `caption_issues`, or `undone`.",
    ),
    "decided.title": ("VARCHAR", "The title that was decided on."),
    "decided.description": ("VARCHAR", "The description that was decided on."),
    "reviewer": ("VARCHAR", "Who decided, as they gave their name."),
    "suggested.model": ("VARCHAR", "The model whose suggestion it was. Null if it began as none."),
    "is_edited": ("BOOLEAN", "Whether the editor changed that suggestion."),
    "dismissed_claims": ("VARCHAR[]", "The claims whose flags were dismissed."),
    "undoes": ("TIMESTAMP", "For `undone`: the `stored_at` of the decision that it takes back."),
    "decided.track_ids": ("VARCHAR[]", "For `approved`: the playlist's tracks at that time."),
    "is_undone": ("BOOLEAN", "Whether the decision was taken back."),
    "approved_at": ("TIMESTAMP", "When it was approved (UTC)."),
    "needs_review": ("BOOLEAN", "Whether over a quarter of the tracks have come or gone since then."),
}


CAPTION_REVIEWS = Table(
    "caption_reviews",
    "Every decision of an editor about a playlist's caption.",
    key=("source", "playlist_id", "language", "stored_at", "decision", "description"),
    columns=columns(
        "source playlist_id language decision decided.title decided.description reviewer stored_at "
        "suggested.model is_edited dismissed_claims undoes decided.track_ids",
        REVIEW_COLUMNS,
    ),
    on_delete=(*WITH_ITS_PLAYLIST, Loses("track", without_deleted_tracks)),
    text=Text(own="title description reviewer", quoted="title description dismissed_claims"),
    # An editor waits for each commit, which replays the log since its last checkpoint. So those are frequent,
    # and kept small.
    properties={"delta.checkpointInterval": "25", "delta.dataSkippingStatsColumns": "stored_at"},
)
