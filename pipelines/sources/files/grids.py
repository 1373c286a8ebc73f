"""Turns CSV, Parquet and Excel files into rows of text cells."""

import csv
import json
import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files import text_files
from linernotes.pipelines.sources.files.text_files import plain_suffix, read_lines, reading, too_large

log = logging.getLogger("linernotes")

HEADER_WITHIN_LINES = 50
PARQUET_SUFFIXES = (".parquet", ".pq")
_DELIMITERS = ",;\t|"
_LONGEST_LINE_MENDED = 5_000
_DAMAGE = (pa.ArrowException, BadZipFile, SyntaxError, LookupError, OverflowError, TypeError, ValueError)

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Grid:
    """One way to read a file: with this line as its header."""

    line: int
    cells: list[str]
    next_cells: list[str]
    rows: Callable[[Sequence[bool]], Rows]
    """The rows below, each with its line. It is told which columns are read."""
    delimiter: str = ""


def grids_of(path: Path) -> Iterator[Grid]:
    if plain_suffix(path) in PARQUET_SUFFIXES:
        return _parquet_grids(path)
    return _sheet_grids(path) if plain_suffix(path) == ".xlsx" else _csv_grids(path)


def _csv_grids(path: Path) -> Iterator[Grid]:
    lines = read_lines(path)
    head = list(islice(lines, HEADER_WITHIN_LINES))
    for number, line in enumerate(head, start=1):
        following = next((text for text in head[number:] if text.strip(_DELIMITERS + ' "\n')), "")
        for delimiter in _DELIMITERS:
            rows = partial(_csv_rows, path, chain(head[number:], lines), number, delimiter)
            yield Grid(number, _split(line, delimiter), _split(following, delimiter), rows, delimiter)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:
        return []


def _csv_rows(path: Path, lines: Iterator[str], above: int, delimiter: str, read: Sequence[bool]) -> Rows:
    last_line, width = "", len(read)
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(
        (last_line := text for text in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    while True:
        line, fault = above + reader.line_num + 1, None
        try:
            if (cells := next(reader, None)) is None:
                return
            if len(cells) == 1 < width and cells[0].strip("` ") and plain_suffix(path) == ".txt":
                log.warning("%s, line %d: skipped a heading or a footer", path, line)
                continue
            if len(cells) > width and any(cells):
                fault = (
                    f"{len(cells)} cells under {width} headers: quote any {delimiter!r}, and double any quote"
                )
            elif any(cells) and any(read[len(cells) :]) and not last_line.endswith("\n"):
                fault = "the file ends in the middle of a row"
        except csv.Error as error:
            fault = f"{error}: a quote may be stray"
        if fault:
            is_one_line = line == above + reader.line_num
            if not (is_one_line and len(cells := _with_stray_quotes(last_line, delimiter)) == width):
                raise LinernotesError(f"{path}, line {line}: malformed CSV ({fault})")
        yield line, [cell.strip() for cell in cells or ()]


def _with_stray_quotes(line: str, delimiter: str) -> list[str]:
    """Splits a line whose values hold undoubled quotes, as Exportify and Apple Music write them."""
    if '"' not in line or len(line) > _LONGEST_LINE_MENDED or not line.endswith("\n"):
        return []
    if delimiter == "\t":
        return line.split("\t")
    mark, cells = re.escape(delimiter), list[str]()
    for quoted, bare in re.findall(rf'(?:"(.*?)"|([^{mark}]*)){mark}', line.rstrip("\n") + delimiter):
        if bare.startswith('"'):
            return []
        if bare.endswith('"') and cells:  # the quote that seemed to close the last cell was part of it
            cells[-1] += f'"{delimiter}{bare[:-1]}'
        else:
            cells.append(quoted.replace('""', '"') or bare)
    return cells


def _text(value: Any) -> str:
    """A typed cell as the text that a CSV file would have."""
    if type(value) is str:
        return value.strip()
    if value is None or value != value:
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, timedelta):  # as a spreadsheet shows it: 25:10:00
        return f"{value // timedelta(hours=1)}:{value.seconds // 60 % 60:02}:{value.seconds % 60:02}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def _within_limit(path: Path, rows: Iterable[tuple[int, Iterable[Any]]]) -> Rows:
    """Yields the rows as text, and stops at the size limit. A small packed file can hold any amount."""
    size = 0
    for line, row in rows:
        cells = list(map(_text, row))
        if (size := size + len(cells) + sum(map(len, cells))) > text_files.MAX_FILE_CHARACTERS:
            raise too_large(path)
        yield line, cells


@contextmanager
def _unpacking(path: Path, kind: str) -> Iterator[None]:
    try:
        with reading(path):
            yield
    except _DAMAGE as error:
        raise LinernotesError(
            f"Cannot read {path} as {kind}: {' '.join(str(error).split())[:200]}"
        ) from error


def parquet_columns(path: Path) -> list[str]:
    with _unpacking(path, "Parquet"):
        return pq.read_schema(path).names


def parquet_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    with _unpacking(path, "Parquet"), pq.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(max(each.total_byte_size, each.num_rows) for each in groups) > text_files.MAX_FILE_CHARACTERS:
            raise too_large(path)
        batches = file.iter_batches(256, columns=columns)
        yield from enumerate((row for batch in batches for row in _python_rows(batch)), start=1)


def _python_rows(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    try:
        return batch.to_pylist()
    except (OverflowError, ValueError, LookupError):
        return list(map(_python_value, batch.to_struct_array()))


def _python_value(cell: pa.Scalar) -> Any:
    """A cell's value. A time that Python cannot hold becomes text, which is refused only if it is read."""
    if cell.is_valid and isinstance(cell, pa.StructScalar):
        return {name: _python_value(each) for name, each in cell.items()}
    if cell.is_valid and isinstance(cell, pa.ListScalar) and not isinstance(cell, pa.MapScalar):
        return list(map(_python_value, cell.values))
    try:
        return cell.as_py()
    except (OverflowError, ValueError, LookupError):
        if not pa.types.is_temporal(cell.type):
            raise
        return f"a {cell.type} out of range"


def _parquet_grids(path: Path) -> Iterator[Grid]:
    names = parquet_columns(path)

    def rows(read: Sequence[bool]) -> Rows:
        found = parquet_rows(path, [name for name, is_read in zip(names, read, strict=True) if is_read])
        return _within_limit(path, ((line, map(row.get, names)) for line, row in found))

    yield Grid(1, names, next(rows([True] * len(names)), (0, []))[1], rows)


def _sheet_grids(path: Path) -> Iterator[Grid]:
    import openpyxl  # it parses through defusedxml

    with _unpacking(path, "an Excel workbook"):
        with ZipFile(path) as archive:
            for part in archive.infolist():
                is_streamed = part.filename.startswith("xl/worksheets/")
                limit = text_files.MAX_FILE_CHARACTERS if is_streamed else text_files.MAX_DOCUMENT_CHARACTERS
                if part.file_size > limit:
                    raise LinernotesError(f"{path} unpacks to more than {limit >> 20:,} MiB: split it")
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            sheets = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets

    def all_rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # a sheet may claim any size
        with _unpacking(path, "an Excel workbook"):
            yield from _within_limit(path, enumerate(sheet.iter_rows(values_only=True), start=1))

    def rows_below(sheet: Any, header: int, _read: Sequence[bool]) -> Rows:
        if len(sheets) > 1:
            log.warning("%s: reading only the sheet %s", path, sheet.title)
        return islice(all_rows(sheet), header, None)

    for sheet in sheets:
        head = list(islice(all_rows(sheet), HEADER_WITHIN_LINES))
        for line, cells in head:
            following = next((row for _, row in head[line:] if any(row)), [])
            yield Grid(line, cells, following, partial(rows_below, sheet, line))
