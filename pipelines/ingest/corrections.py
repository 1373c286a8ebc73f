"""What an import does to what was stored before it: tags are replaced, and surprises are reported."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from linernotes.pipelines.ingest.identity import is_copy, name_in, origin_of
from linernotes.pipelines.sources.records import Tag
from linernotes.warehouse.erasing import rewrite
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import TAGS

log = logging.getLogger("linernotes")

_NAMES_A_TAG = ("scope", "subject", "kind", "tag", "provider", "origin")


def no_tag(scope: str, subject: str, origin: str | None, observed_at: datetime | None = None) -> Tag:
    """A marker that the origin now gives the subject no tag. It is staged, and never stored."""
    return Tag(scope, subject, "", observed_at=observed_at, origin=origin)


def correcting_its_own(store: Store, path: Path, tags: Iterable[Tag]) -> Iterator[Tag]:
    """A tag file's rows, and `no_tag` for each subject that it has dropped, here or where it was before.

    A file that drops most of its subjects has been written over with another, and they keep their tags.
    """
    origin = origin_of(path)
    query = """SELECT origin, scope, subject, kind, tag FROM stored.tags
        WHERE starts_with(origin, ?) AND ended_at ISNULL ORDER BY stored_at DESC"""
    namesakes: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    with store.connect() as db:
        for stored_origin, *row in db.execute(query, [name_in(origin)]).fetchall():
            namesakes[stored_origin].add(tuple(row))
    given = set()
    for tag in tags:
        if namesakes:
            given.add((tag.scope, tag.subject, tag.kind, tag.tag))
        yield replace(tag, origin=origin)
    if origin not in namesakes:
        for former, rows in namesakes.items():
            if is_copy(given, rows, origin, former):
                yield from (no_tag(scope, subject, former) for scope, subject, *_ in rows)
                break
        return
    before = {row[:2] for row in namesakes[origin]}
    dropped = before - {row[:2] for row in given}
    if 2 * len(dropped) <= len(before):
        yield from (no_tag(scope, subject, origin) for scope, subject in dropped)
    else:
        log.warning(
            "%s lacks %d of the %d artists, albums or tracks that it had. They keep their tags, which "
            "`delete --tag` removes",
            path,
            len(dropped),
            len(before),
        )


def count_changed_tags(new: pa.Table, corrected: list[dict[str, Any]]) -> int:
    """How many tags come or go. One that only passes to another origin does neither."""
    names = _NAMES_A_TAG[:4]
    come = new.group_by(names).aggregate([])
    go = pa.Table.from_pylist(corrected, come.schema).group_by(names).aggregate([])
    return come.num_rows + go.num_rows - 2 * come.join(go, list(names), join_type="inner").num_rows


def end_tags(store: Store, corrected: list[dict[str, Any]]) -> None:
    """Takes away the corrected tags.

    An undated one is removed, and a dated one gets an end, so that reads as of an earlier time keep it.
    """
    ends = {tuple(map(row.get, _NAMES_A_TAG)): row["said_at"].replace(tzinfo=UTC) for row in corrected}
    subjects = pa.array({row["subject"] for row in corrected}, pa.string())

    def clean(rows: pa.Table) -> pa.Table:
        touched, kept = pc.is_in(rows["subject"], subjects), []
        before = rows.filter(touched).to_pylist()
        for row in before:
            end = None if row["ended_at"] else ends.get(tuple(map(row.get, _NAMES_A_TAG)))
            if not end or (row["observed_at"] and row["observed_at"] > end):
                kept.append(row)
            elif row["observed_at"] and row["observed_at"] < end:
                kept.append(row | {"ended_at": end})
        if kept == before:
            return rows
        return pa.concat_tables([rows.filter(pc.invert(touched)), pa.Table.from_pylist(kept, rows.schema)])

    if corrected:
        rewrite(store, TAGS, clean, purge=False)


def warn_of(ids: Sequence[str] | None, message: str) -> None:
    """Warns if there are any ids. The message takes their number, and then the first."""
    if ids:
        log.warning(message, len(ids), ids[0])


def warn_of_surprises(db: DuckDBPyConnection, new_snapshots: pa.Table) -> None:
    db.register("new_snapshots", new_snapshots)
    [found] = records(db, sql_file(__name__, "surprising_snapshots"))
    warn_of(found["older"], "Playlists dated before what is stored only add to its history: %d, such as %r")
    warn_of(
        found["unrelated"],
        "%d playlists, such as %r, replaced stored ones that have the same id, but another title and "
        "other tracks. To keep both, import the earlier file again, and this one with another --source",
    )
