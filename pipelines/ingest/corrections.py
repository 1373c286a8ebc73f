"""What an import does to what was stored before it: tags are replaced, and surprises are reported."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from linernotes.pipelines.sources.records import Tag
from linernotes.runtime.paths import path_as_text
from linernotes.warehouse.deletion import mark_of
from linernotes.warehouse.erasing import rewrite
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import TAGS

log = logging.getLogger("linernotes")

_NAMES_A_TAG = ("scope", "subject", "kind", "tag", "origin")


def no_tag(scope: str, subject: str, origin: str, observed_at: datetime | None = None) -> Tag:
    """A marker that the origin now gives the subject no tag. It is staged, and never stored."""
    return Tag(scope, subject, "", observed_at=observed_at, origin=origin)


def correcting_its_own(store: Store, path: Path, tags: Iterable[Tag]) -> Iterator[Tag]:
    """A tag file's rows, and `no_tag` for each subject that it has dropped.

    A file is known by its name. One that drops most subjects is taken for another file of that name.
    """
    origin = mark_of("file", path_as_text(Path("/", path.name)))
    with store.connect() as db:
        query = "SELECT DISTINCT scope, subject FROM stored.tags WHERE origin = ? AND ended_at ISNULL"
        dropped = set(db.execute(query, [origin]).fetchall())
    before = len(dropped)
    for tag in tags:
        dropped.discard((tag.scope, tag.subject))
        yield replace(tag, origin=origin)
    if 2 * len(dropped) <= before:
        yield from (no_tag(scope, subject, origin) for scope, subject in dropped)
    else:
        log.warning(
            "%s lacks %d of the %d artists, albums or tracks of an earlier file of that name. They keep "
            "their tags, which `delete --tag` removes",
            path,
            len(dropped),
            before,
        )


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


def warn_of_surprises(db: DuckDBPyConnection, new_snapshots: pa.Table) -> None:
    db.register("new_snapshots", new_snapshots)
    [found] = records(db, sql_file(__name__, "surprising_snapshots"))
    if older := found["older"]:
        log.warning(
            "Playlists dated before what is stored only add to its history: %d, such as %r",
            len(older),
            older[0],
        )
    if unrelated := found["unrelated"]:
        log.warning(
            "%d playlists, such as %r, replaced stored ones that have the same id, but another title and "
            "other tracks. To keep both, import the earlier file again, and this one with another --source",
            len(unrelated),
            unrelated[0],
        )
