"""The words in which a table declares what `delete` does to it, and which of its columns hold people's text.

What is deleted is known by marks, which are digests, so that no record of a deletion keeps its text.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator, Set
from dataclasses import dataclass
from typing import Any

import pyarrow as pa


def mark_of(kind: str, *names: str | None) -> str:
    """A digest that stands for one thing, such as `mark_of("playlist", source, playlist_id)`."""
    return hashlib.md5("\x1f".join([kind, *map(str, names)]).encode(), usedforsecurity=False).hexdigest()[:16]


@dataclass(frozen=True)
class GoesWith:
    """A row goes when the thing that these columns name is deleted. A `tag` is named in any letter case.

    The kinds are `source`, `playlist`, `track`, `tag`, `word`, `song`, `album` and `release`; `credit` for an
    artist's name that no track has any more; `changed` for a playlist that loses a track or a tag; `audited`
    for a playlist in an audit; and, in a purge only, `purged from` for a changed playlist, `purged track` and
    `purged tag`.
    """

    kind: str
    columns: str

    def marks(self, rows: pa.Table) -> Iterator[str]:
        cells = (
            [cell and cell.lower() for cell in rows[name].to_pylist()]
            if name == "tag"
            else rows[name].to_pylist()
            for name in self.columns.split()
        )
        return (mark_of(self.kind, *names) for names in zip(*cells, strict=True))

    def apply(self, rows: pa.Table, deleted: Set[str]) -> pa.Table:
        return rows.filter(pa.array([mark not in deleted for mark in self.marks(rows)], pa.bool_()))


@dataclass(frozen=True)
class GoesWithItsScope(GoesWith):
    """The same, for the rows whose column `scope` holds this kind."""

    def marks(self, rows: pa.Table) -> Iterator[str]:
        pairs = zip(rows["scope"].to_pylist(), rows[self.columns].to_pylist(), strict=True)
        return (mark_of(*pair) if pair[0] == self.kind else "" for pair in pairs)


@dataclass(frozen=True)
class Loses:
    """A row stays when a thing of this kind is deleted, and `mend` takes that thing out of it."""

    kind: str
    mend: Callable[[dict[str, Any], Set[str]], dict[str, Any]]

    def apply(self, rows: pa.Table, deleted: Set[str]) -> pa.Table:
        return pa.Table.from_pylist([self.mend(row, deleted) for row in rows.to_pylist()], rows.schema)


def without_deleted_tracks(row: dict[str, Any], deleted: Set[str]) -> dict[str, Any]:
    kept = row["track_ids"] and [each for each in row["track_ids"] if mark_of("track", each) not in deleted]
    return row | {"track_ids": kept}


Rule = GoesWith | Loses

STAYS: tuple[Rule, ...] = ()
"""For a table whose rows are about no source, playlist, track, album or tag."""
WITH_ITS_TRACK = (GoesWith("track", "track_id"),)
WITH_ITS_PLAYLIST = (GoesWith("source", "source"), GoesWith("playlist", "source playlist_id"))
WHEN_ITS_PLAYLIST_CHANGES = (*WITH_ITS_PLAYLIST, GoesWith("changed", "source playlist_id"))
"""For what the next run makes again."""
WHEN_ITS_PLAYLIST_IS_PURGED_FROM = (*WITH_ITS_PLAYLIST, GoesWith("purged from", "source playlist_id"))
"""For the results of past runs, which cannot be made again."""


@dataclass(frozen=True)
class Text:
    """The columns that hold people's text, by how it came there. Names are parted by spaces."""

    own: str = ""
    """It is first stored here. When a row is purged, this is the text that no file may keep."""
    quoted: str = ""
    """It may quote text from elsewhere. A purge drops each row that quotes what it erases."""
    learned: str = ""
    """A model wrote it. If the model may have learned what a purge erases, one word of that drops the row."""


NO_TEXT = Text()


def texts_in(cell: Any) -> Collection[str]:
    """The texts in a cell, which may hold a list of them, or of named facts."""
    if isinstance(cell, list):
        return [text for item in cell for text in texts_in(item)]
    text = cell["name"] if isinstance(cell, dict) else cell
    return [text] if text else []
