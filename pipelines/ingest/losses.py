"""Notices snapshots that would wipe out much of a source."""

from linernotes.pipelines.ingest.staging import Staged
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import PLAYLIST_SNAPSHOTS

HOW_TO_ACCEPT = "Nothing of it was stored. If this is real, use `linernotes run --accept-losses`"
# Among a handful of playlists, one that goes is a large share but no alarm.
_FEWEST_PLAYLISTS_IN_A_MASS_LOSS = 3
_PLAYLISTS_NAMED = 5


def mass_loss(store: Store, source: str, staged: Staged, max_loss: float) -> str | None:
    """What the source would lose, in words, if that is more than the share `max_loss`."""
    with store.connect() as db:
        db.register("fetched", staged.rows(PLAYLIST_SNAPSHOTS))
        losses = records(db, sql_file(__name__, "losses"), source)
    for loss in losses:
        losers = loss["playlist_ids"] or []
        # Losing every one of two playlists is an alarm. A lone playlist that shrinks is not.
        many = len(losers) >= _FEWEST_PLAYLISTS_IN_A_MASS_LOSS or (loss["share"] == 1 and len(losers) > 1)
        if many and (loss["share"] or 0) > max_loss:
            named = ", ".join(losers[:_PLAYLISTS_NAMED])
            return f"{loss['share']:.0%} of its {loss['what']}, in {len(losers)} playlists such as {named}"
    return None
