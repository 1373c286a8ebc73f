"""Reads named columns of text from a table, or from JSON."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.grids import PARQUET_SUFFIXES, parquet_columns, parquet_rows
from linernotes.pipelines.sources.files.json_files import json_values
from linernotes.pipelines.sources.files.tables import Row, in_words, names_of, open_columns
from linernotes.pipelines.sources.files.text_files import BadValue, at_line, plain_suffix

MAX_ROWS = 200_000


def read_caption_table(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str], lists: Collection[str] = ()
) -> list[tuple[int, Row]]:
    """Each row's line number and non-empty cells. `columns` maps our name for each to its other headers.

    A list is refused, but in the columns `lists`, where it becomes JSON text.
    """

    def named(objects: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Row]]:
        for line, fields in objects:
            with at_line(path, line):
                if not isinstance(fields, dict):
                    raise BadValue("a row should be a JSON object")
                names = names_of(list(fields), columns)
                if not set(required) <= set(names):
                    raise BadValue(f"a row needs {in_words(required)}")
                if repeated := [name for name in names if name and names.count(name) > 1]:
                    raise BadValue(f"two columns both mean `{repeated[0]}`: keep one")
                given = zip(names, fields.values(), strict=True)
                cells = {name: _cell(value, name, name in lists) for name, value in given if name}
            yield line, {name: cell for name, cell in cells.items() if cell}

    if plain_suffix(path) in (".json", ".jsonl", ".ndjson"):
        found = named(json_values(path))
    elif plain_suffix(path) in PARQUET_SUFFIXES:
        stored = parquet_columns(path)
        wanted = [cell for cell, name in zip(stored, names_of(stored, columns), strict=True) if name]
        found = named(parquet_rows(path, wanted or stored[:1]))
    else:
        found = open_columns(path, columns, required).rows()
    rows = list(islice(found, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise LinernotesError(f"{path} has more than {MAX_ROWS:,} rows")
    if not rows:
        raise LinernotesError(f"{path} has no rows")
    return rows


def _cell(value: Any, name: str, may_be_list: bool) -> str | None:
    if may_be_list and isinstance(value, list):
        return json.dumps(values.texts(value, name), ensure_ascii=False)
    if isinstance(value, float) and value.is_integer():  # whole numbers beside a gap, as pandas saves them
        value = int(value)
    return values.text(value, name)
