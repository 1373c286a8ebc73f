"""Reads a table as people and programs save it. Every table that users bring comes through here."""

import logging
import re
import tomllib
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.grids import HEADER_WITHIN_LINES, Grid, Rows, grids_of
from linernotes.pipelines.sources.files.text_files import at_line
from linernotes.pipelines.sources.files.values import NO_VALUE

log = logging.getLogger("linernotes")

HEADERS = tomllib.loads(files(__package__).joinpath("columns.toml").read_text("utf-8"))
Row = dict[str, str]
Header = list[str | None]
"""Our name for each column, or None for one that is not read."""


class NoHeader(LinernotesError):
    """The file is not a table of the kind that was expected."""


def names_of(cells: Sequence[str], columns: Mapping[str, Sequence[str]]) -> Header:
    """Our name for each cell of a header, or None.

    `columns` maps our name for a column to its other headers. Case, spaces and underscores don't count.
    """
    names = {_plain(header): name for name, others in columns.items() for header in (name, *others)}
    return [names.get(_plain(cell)) for cell in cells]


@dataclass
class FileTable:
    path: Path
    header: Header
    grid: Grid

    @property
    def has_decimal_commas(self) -> bool:
        """Whether the comma is the decimal mark, as in spreadsheets that separate with semicolons."""
        return self.grid.delimiter == ";"

    def warn_of_unread_columns(self) -> None:
        if unread := self._cells_meaning(None):
            log.warning("%s: ignoring the columns %s", self.path, ", ".join(unread[:20]))

    def rows(self, optional: Collection[str] = ()) -> Iterator[tuple[int, Row]]:
        """Each row's first line number and its non-empty cells. In `optional` columns, NA is empty too."""
        self._refuse_repeated_columns()
        for line, cells in self._body():
            named = ((name, cell) for name, cell in zip(self.header, cells, strict=False) if name and cell)
            yield line, {name: cell for name, cell in named if not (cell in NO_VALUE and name in optional)}

    def _body(self) -> Rows:
        """The rows, without empty ones, repeated headers, a closing code fence or a row of totals."""
        held = None  # only the last row can be the totals
        for line, cells in self.grid.rows([bool(name) for name in self.header]):
            if not any(cells) or cells == ["```"] or self._repeats_header(line, cells):
                continue
            if held:
                yield held
            held = (line, cells) if _is_totals(cells) else None
            if not held:
                yield line, cells
        if held:
            log.warning("%s, line %d: skipped a row of totals", self.path, held[0])

    def _repeats_header(self, line: int, cells: list[str]) -> bool:
        """Whether a row repeats the header, as in files that were joined."""
        own = self.grid.cells
        if cells[0] in own and cells != own and sorted(cells) == sorted(own):
            raise LinernotesError(
                f"{self.path}, line {line}: a second header has the columns in another order: "
                "give each file by itself"
            )
        return cells == own

    def _refuse_repeated_columns(self) -> None:
        for name in filter(None, self.header):
            if len(rivals := list(map(repr, self._cells_meaning(name)))) > 1:
                raise LinernotesError(
                    f"{self.path}, line {self.grid.line}: columns {' and '.join(rivals)} both mean "
                    f"`{name}`: keep one"
                )

    def _cells_meaning(self, name: str | None) -> list[str]:
        named = zip(self.grid.cells, self.header, strict=True)
        return [cell for cell, ours in named if cell and ours == name]


def open_table(
    path: Path, recognise: Callable[[list[str], list[str]], Header | None], needs: str
) -> FileTable:
    """Opens a table at the first line that `recognise` accepts as a header, given the next row too.

    That also settles the separator, or the sheet. `needs` says in words what a header must have.
    """
    for grid in grids_of(path):
        with at_line(path, grid.line):
            if any(grid.cells) and (header := recognise(grid.cells, grid.next_cells)):
                return FileTable(path, header, grid)
    raise NoHeader(f"{path}: found no header in the first {HEADER_WITHIN_LINES} lines with {needs}")


def open_columns(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> FileTable:
    """Opens a table at the first line that names all the `required` columns."""

    def recognise(cells: list[str], _: list[str]) -> Header | None:
        return header if set(required) <= set(header := names_of(cells, columns)) else None

    return open_table(path, recognise, in_words(required))


def in_words(columns: Sequence[str]) -> str:
    return f"the column{'s' * (len(columns) > 1)} {' and '.join(columns)}"


def _is_totals(cells: list[str]) -> bool:
    if cells[0].lower() not in ("total", "totals", "grand total", "sum"):
        return False
    return any(cells[1:]) and all(re.fullmatch(r"[-\d.,:%\s]*", cell) for cell in cells[1:])


@lru_cache(1024)
def _plain(header: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", header)).casefold()
