"""Reads a CSV file as people and spreadsheets save it. Every table that users bring comes through here."""

import csv
import logging
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.text_files import at_line, read_lines
from linernotes.pipelines.sources.files.values import NO_VALUE

log = logging.getLogger("linernotes")

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50

Row = dict[str, str]
Header = list[str | None]
"""Our name for each column, or None for one that is not read."""


class NoHeader(LinernotesError):
    """The file is not a table of the kind that was expected."""


def names_of(cells: Sequence[str], columns: Mapping[str, Sequence[str]]) -> Header:
    """`columns` maps our name for a column to its other headers. Case, spaces and underscores don't count."""
    names = {_plain(header): name for name, others in columns.items() for header in (name, *others)}
    return [names.get(_plain(cell)) for cell in cells]


@dataclass
class FileTable:
    path: Path
    header: Header
    _cells: list[str]
    _delimiter: str
    _line: int
    _lines: Iterator[str]

    @property
    def has_decimal_commas(self) -> bool:
        """Spreadsheets separate with semicolons where the comma is the decimal mark."""
        return self._delimiter == ";"

    def warn_of_unread_columns(self) -> None:
        if unread := [cell for cell, name in zip(self._cells, self.header, strict=True) if cell and not name]:
            log.warning("%s: ignoring the columns %s", self.path, ", ".join(unread[:20]))

    def rows(self, optional: Collection[str] = ()) -> Iterator[tuple[int, Row]]:
        """Each row's first line number and its non-empty cells. In `optional` columns, NA is empty too."""
        self._refuse_repeated_columns()
        last_line = ""
        # Strict, since an unclosed quote would otherwise swallow the rows after it.
        lines = (last_line := text for text in self._lines)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        line, width = self._line + 1, len(self.header)
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                if any(cells) and not self._repeats_header(cells):
                    if len(cells) > width:
                        raise csv.Error(
                            f"{len(cells)} cells under {width} headers: quote any {self._delimiter!r}"
                        )
                    if any(self.header[len(cells) :]) and not last_line.endswith("\n"):
                        raise csv.Error("the file ends in the middle of a row")
                    named = zip(self.header, cells, strict=False)
                    yield (
                        line,
                        {
                            name: cell
                            for name, cell in named
                            if name and cell and not (cell in NO_VALUE and name in optional)
                        },
                    )
                line = self._line + reader.line_num + 1
        except csv.Error as error:
            raise LinernotesError(f"{self.path}, line {line}: malformed CSV ({error})") from error

    def _repeats_header(self, cells: list[str]) -> bool:
        """As files do that were joined."""
        if cells[0] in self._cells and cells != self._cells and sorted(cells) == sorted(self._cells):
            raise csv.Error("a second header has the columns in another order: give each file by itself")
        return cells == self._cells

    def _refuse_repeated_columns(self) -> None:
        for name in filter(None, self.header):
            rivals = [
                repr(cell) for cell, meant in zip(self._cells, self.header, strict=True) if meant == name
            ]
            if len(rivals) > 1:
                raise LinernotesError(
                    f"{self.path}, line {self._line}: columns {' and '.join(rivals)} both mean "
                    f"`{name}`: keep one"
                )


def open_table(
    path: Path, recognise: Callable[[list[str], list[str]], Header | None], needs: str
) -> FileTable:
    """The header is the first line that `recognise` accepts, given its cells and the next row's.

    That also settles the separator. `needs` says in words what a header must have.
    """
    lines = read_lines(path)
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    for index, line in enumerate(head):
        following = next((text for text in head[index + 1 :] if text.strip(_DELIMITERS + ' "\n')), "")
        for delimiter in _DELIMITERS:
            cells = _split(line, delimiter)
            with at_line(path, index + 1):
                header = recognise(cells, _split(following, delimiter)) if any(cells) else None
            if header:
                return FileTable(path, header, cells, delimiter, index + 1, chain(head[index + 1 :], lines))
    raise NoHeader(f"{path}: found no header in the first {_HEADER_WITHIN_LINES} lines with {needs}")


def _plain(header: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", header)).casefold()


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:
        return []
