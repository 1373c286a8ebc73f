"""The days (UTC) that a feed has data for."""

from contextlib import suppress
from datetime import UTC, datetime

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.feeds.listing import S3, list_files
from linernotes.settings.feeds import FeedOptions
from linernotes.warehouse.store import Store


def days_that_came(store: Store, source: str) -> set[str]:
    query = """SELECT observed_at::DATE::VARCHAR FROM stored.feed_files WHERE source = $1 AND status = 'ok'
        UNION SELECT observed_at::DATE::VARCHAR FROM stored.playlist_snapshots WHERE source = $1"""
    with store.connect() as db:
        return {day for (day,) in db.execute(query, [source]).fetchall()}


def first_day(home: Home, feed: FeedOptions) -> str:
    """The earliest day that is stored or waits on this disk, or else today. S3 is not asked."""
    days = {f"{datetime.now(UTC):%Y-%m-%d}", *days_that_came(home.store, feed.name)}
    with suppress(LinernotesError, OSError):
        if feed.path and not feed.path.startswith(S3):
            days.update(f"{file.date:%Y-%m-%d}" for file in list_files(home, feed))
    return min(days)
