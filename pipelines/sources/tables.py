"""Reads a CSV file as people and spreadsheets save it. Every table that users bring comes through here."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from pipelines.sources.text_files import read_lines
from warehouse.errors import LinernotesError

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50

Row = dict[str, str]


def column_name(header: str) -> str:
    """Headers match whatever their case, spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]+", "", header).casefold()


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], is_header: Callable[[set[str]], bool], needs: str
) -> Iterator[tuple[int, Row]]:
    """Each row's first line number and its non-empty cells.

    `columns` maps our name for a column to the other headers that it may have. The header is the first
    line whose columns satisfy `is_header`, which also settles the separator; `needs` says that in words.
    """
    names = {column_name(header): name for name, others in columns.items() for header in (name, *others)}
    lines = read_lines(path)
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    for index, line in enumerate(head):
        for delimiter in _DELIMITERS:
            headers = _split(line, delimiter)
            header = [names.get(column_name(cell)) for cell in headers]
            if is_header({name for name in header if name}):
                _refuse_repeated_columns(path, index + 1, headers, header)
                yield from _named_rows(
                    path, chain(head[index + 1 :], lines), delimiter, index + 1, header, names
                )
                return
    raise LinernotesError(f"{path}: found no header in the first {_HEADER_WITHIN_LINES} lines with {needs}")


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _refuse_repeated_columns(path: Path, line: int, headers: list[str], header: list[str | None]) -> None:
    for name in filter(None, header):
        if header.count(name) > 1:
            rivals = " and ".join(
                repr(cell) for cell, meant in zip(headers, header, strict=True) if meant == name
            )
            raise LinernotesError(f"{path}, line {line}: columns {rivals} both mean `{name}`: keep one")


def _named_rows(
    path: Path,
    lines: Iterator[str],
    delimiter: str,
    header_line: int,
    header: list[str | None],
    names: Mapping[str, str],
) -> Iterator[tuple[int, Row]]:
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells[len(header) :]):
                raise csv.Error(
                    f"{len(cells)} cells under a header of {len(header)}: quote any {delimiter!r} in a cell"
                )
            # Files that were joined repeat their header.
            if any(cells) and not _repeats(cells, header, names):
                yield line, {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise LinernotesError(f"{path}, line {line}: malformed CSV ({error})") from error


def _repeats(cells: list[str], header: list[str | None], names: Mapping[str, str]) -> bool:
    pairs = zip(cells, header, strict=False)
    return len(cells) >= len(header) and all(names.get(column_name(cell)) == name for cell, name in pairs)
