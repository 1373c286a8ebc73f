"""What has been deleted, known by digests alone, and how it is taken out of any table's rows."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from linernotes.runtime.digest import digest
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import ALBUM_LOOKUPS, DELETIONS, PLAYLIST_SNAPSHOTS, TAGS, TRACK_ALIASES

_CONTENT = (
    "raw_title",
    "raw_description",
    "title",
    "description",
    "owner",
    "train_only",
    "track_ids",
    "gone",
    "fixed_split",
)


def mark_of(kind: str, *names: str | None) -> str:
    """A hash that stands for a deleted source, playlist, track, word or tag, or for a tag's subject."""
    return hashlib.md5("\x1f".join([kind, *map(str, names)]).encode(), usedforsecurity=False).hexdigest()[:16]


def content_hash(snapshot: Mapping[str, Any]) -> str:
    return digest({name: snapshot[name] for name in _CONTENT})


@dataclass(frozen=True)
class Barrier:
    marks: frozenset[str]

    @classmethod
    def of(cls, store: Store, condition: str = "true") -> "Barrier":
        if store.layout.version(DELETIONS.name) < 0:
            return cls(frozenset())
        with store.connect() as db:
            return cls(
                frozenset(scalar(db, f"SELECT list(deleted) FROM stored.deletions WHERE {condition}") or ())
            )

    def bars(self, kind: str, *names: str) -> bool:
        return mark_of(kind, *names) in self.marks

    def met_by(self, table: Table, rows: pa.Table) -> set[str]:
        """The marks of the deleted things that these rows would bring back."""
        return (
            {mark for marks in _marks(table, rows) for mark in marks if mark in self.marks}
            if self.marks
            else set()
        )

    def clean(self, table: Table, rows: pa.Table) -> pa.Table:
        """Drops the rows of what is deleted, and takes deleted tracks out of playlists and matches."""
        if not (self.marks and rows.num_rows):
            return rows
        barred = np.zeros(rows.num_rows, bool)
        for marks in _marks(table, rows):
            barred |= np.fromiter((mark in self.marks for mark in marks), bool, rows.num_rows)
        rows = rows.filter(~barred)
        if table in (PLAYLIST_SNAPSHOTS, TRACK_ALIASES):
            mend = self._without_tracks if table is PLAYLIST_SNAPSHOTS else self._unmatched
            return pa.Table.from_pylist(list(map(mend, rows.to_pylist())), rows.schema)
        return rows

    def _without_tracks(self, snapshot: dict[str, Any]) -> dict[str, Any]:
        kept = [each for each in snapshot["track_ids"] or () if not self.bars("track", each)]
        if len(kept) == len(snapshot["track_ids"] or ()):
            return snapshot
        return (mended := snapshot | {"track_ids": kept}) | {"content_hash": content_hash(mended)}

    def _unmatched(self, alias: dict[str, Any]) -> dict[str, Any]:
        is_lost = alias["same_as"] and self.bars("track", alias["same_as"])
        return alias | {"same_as": None, "method": "no_match"} if is_lost else alias


def _marks(table: Table, rows: pa.Table) -> Iterator[Iterable[str]]:
    """For each way in which a row can have been deleted, every row's mark."""

    def of(kind: str, *columns: Iterable[str | None]) -> Iterator[str]:
        return (mark_of(kind, *names) for names in zip(*columns, strict=True))

    if table is TAGS:
        subjects, tags = rows["subject"].to_pylist(), [tag.lower() for tag in rows["tag"].to_pylist()]
        yield (mark_of(*pair) for pair in zip(rows["scope"].to_pylist(), subjects, strict=True))
        yield of("tag", tags)
        yield of("tag", tags, subjects)
    if table is ALBUM_LOOKUPS:
        yield of("release", rows["release_key"].to_pylist())
    for kind, names in (
        ("source", ["source"]),
        ("playlist", ["source", "playlist_id"]),
        ("track", ["track_id"]),
        ("word", ["word"]),
    ):
        if set(names) <= set(table.schema.names):
            yield of(kind, *(rows[name].to_pylist() for name in names))
