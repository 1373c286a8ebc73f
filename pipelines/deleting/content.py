"""Records what a deleted playlist held, as digests, so that a purge knows it anywhere, and later."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.pipelines.ingest.barrier import content_marks, only_in
from linernotes.warehouse.deletion import mark_of

Contents = dict[tuple[str, str], set[str]]
"""Content marks, by the mark of the playlist and that of its source."""


def contents_of(db: DuckDBPyConnection, snapshots: str) -> Contents:
    found: Contents = defaultdict(set)
    query = f"SELECT source, playlist_id, title, description, track_ids FROM {snapshots}"
    for row in (row for batch in db.sql(query).to_arrow_reader(1024) for row in batch.to_pylist()):
        owners = mark_of("playlist", row["source"], row["playlist_id"]), mark_of("source", row["source"])
        found[owners] |= content_marks(row)
    return found


def recorded_contents(db: DuckDBPyConnection, marks: Iterable[str]) -> Contents:
    """What earlier deletions recorded of these playlists or sources."""
    found: Contents = defaultdict(set)
    query = """SELECT of_playlist, of_source, deleted FROM stored.deletions
        WHERE of_playlist IN (SELECT unnest($1::VARCHAR[])) OR of_source IN (SELECT unnest($1::VARCHAR[]))"""
    for playlist, source, mark in db.execute(query, [list(marks)]).fetchall():
        found[playlist, source].add(mark)
    return found


def content_rows(contents: Contents, purge: bool, staying: Set[str]) -> Iterator[dict[str, Any]]:
    """Rows for `deletions`. Content that a staying playlist has too is barred only under its old id."""
    for (playlist, source), marks in contents.items():
        for mark in marks:
            deleted = only_in(playlist, mark) if mark in staying else mark
            yield {"deleted": deleted, "is_purged": purge, "of_playlist": playlist, "of_source": source}
