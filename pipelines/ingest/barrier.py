"""Keeps what was deleted from being stored again. It is known by digests alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from linernotes.features.text.names import words_of
from linernotes.warehouse.deletion import GoesWith, mark_of
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import DELETIONS, PLAYLIST_SNAPSHOTS

_TRACKS_COMPARED = 3
# A deleted playlist's content is recorded, and bars nothing until the playlist is purged.
BARS_A_REFRESH = "is_purged OR of_playlist ISNULL"
# In a file, the id of a purged playlist may stand for another. The id decides only if no content is known.
BARS_AN_IMPORT = (
    "is_purged AND deleted NOT IN (SELECT of_playlist FROM stored.deletions WHERE of_playlist NOTNULL)"
)
LIFTED_BY_AN_IMPORT = "NOT is_purged AND of_playlist ISNULL"


def content_marks(snapshot: Mapping[str, Any]) -> set[str]:
    """The marks by which a playlist is known in any source, and under any id.

    One is its description. The others pair its title with its id, or with one of a few tracks. These are
    the tracks with the lowest digests, so two lists that are mostly the same pick the same ones.
    """
    name, description = words_of(snapshot["playlist_id"]), words_of(snapshot["description"])
    title = words_of(snapshot["title"]) or name
    tracks = sorted({mark_of("track", each) for each in snapshot["track_ids"] or ()})[:_TRACKS_COMPARED]
    # An id that was made from the title, as a file's or a paste's is, tells no more than the title.
    others = [*tracks, *([snapshot["playlist_id"]] if name != title or not tracks else [])]
    marks = {mark_of("title", *title, other) for other in others}
    return marks | {mark_of("description", *description)} if description else marks


def only_in(playlist_mark: str, content_mark: str) -> str:
    """The mark that bars content under one id alone, because a playlist that stays has it too."""
    return mark_of("only in", playlist_mark, content_mark)


@dataclass(frozen=True)
class Barrier:
    marks: frozenset[str] = frozenset()

    @classmethod
    def of(cls, store: Store, condition: str = BARS_A_REFRESH) -> "Barrier":
        """The deletions that meet one of the conditions above."""
        if store.layout.version(DELETIONS.name) < 0:
            return cls()
        with store.connect() as db:
            marks = scalar(db, f"SELECT list(deleted) FROM stored.deletions WHERE {condition}")
        return cls(frozenset(marks or ()))

    def bars_id(self, source: str, playlist_id: str) -> bool:
        return mark_of("playlist", source, playlist_id) in self.marks

    def bars_playlist(self, snapshot: Mapping[str, Any]) -> bool:
        if not self.marks:
            return False
        own = mark_of("playlist", snapshot["source"], snapshot["playlist_id"])
        content = content_marks(snapshot)
        return not self.marks.isdisjoint([own, *content, *(only_in(own, each) for each in content)])

    def met_by(self, table: Table, rows: pa.Table) -> frozenset[str]:
        """The marks of the deleted things that these rows would bring back."""
        rules = (rule for rule in table.on_delete if isinstance(rule, GoesWith))
        return self.marks.intersection(mark for rule in rules for mark in rule.marks(rows))

    def clean(self, table: Table, rows: pa.Table) -> pa.Table:
        if self.marks and table is PLAYLIST_SNAPSHOTS:
            kept = [not self.bars_playlist(row) for row in rows.to_pylist()]
            rows = rows.filter(pa.array(kept, pa.bool_()))
        return table.without(self.marks, rows)
