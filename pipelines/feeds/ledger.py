"""What is known of a feed: the outcome of each file, and the days (UTC) that came."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.feeds.listing import S3, FeedFile, list_files
from linernotes.settings.feeds import FeedOptions
from linernotes.warehouse.queries import records
from linernotes.warehouse.store import Store


@dataclass
class Outcome:
    """A row of `feed_files`. A file without a fingerprint is tried again by the next run."""

    source: str
    path: str
    observed_at: datetime
    status: str
    detail: str | None = None
    fingerprint: str | None = None
    checksum: str | None = None


Known = dict[str, Outcome]


def outcomes(store: Store, source: str) -> Known:
    query = "SELECT * EXCLUDE (stored_at) FROM feed_files WHERE source = ?"
    with store.connect() as db:
        return {row["path"]: Outcome(**row) for row in records(db, query, source)}


def unread(files: list[FeedFile], known: Known) -> list[FeedFile]:
    seen = {(each.path, each.fingerprint) for each in known.values()}
    return [file for file in files if (file.path, file.fingerprint) not in seen]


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
