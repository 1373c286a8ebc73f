"""Numbers about tracks, in a table: `track_id`, perhaps `date`, and a column per kind of number."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.tables import HEADERS, Header, names_of, open_table
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Value

log = logging.getLogger("linernotes")

_POINT_MAY_GROUP = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_POINT_IS_NO_DECIMAL = re.compile(r"-?(?:[\d.]+,(?:\d\d?|\d{4,})|0,\d+|\d{1,3}(?:\.\d{3}){2,})%?")


def _recognise(cells: list[str], _first_row: list[str]) -> Header | None:
    keys = names_of(cells, HEADERS["values"])
    names = (key or values.value_name(cell) for key, cell in zip(keys, cells, strict=True))
    header = [name if name and name != "name" and not name.startswith("unnamed_") else None for name in names]
    return header if "track_id" in keys and len(cells) > 1 else None


def read_values(path: Path) -> Iterator[Value]:
    """A column of text is left out. One that mixes text with numbers is refused."""
    table = open_table(path, _recognise, "the column track_id, and columns of numbers")
    numeric: set[str] = set()
    first_fault: dict[str, str] = {}
    doubtful, points_group = "", False
    for line, row in table.rows({name for name in table.header if name} - {"track_id"}):
        with at_line(path, line):
            if (track_id := values.identifier(row.pop("track_id", None), "track_id")) is None:
                raise BadValue("`track_id` is empty")
            observed_at = values.moment(row.pop("date", None), "date")
        for name, cell in row.items():
            try:
                if (number := values.number(cell, name, table.has_decimal_commas)) is not None:
                    numeric.add(name)
                    if not doubtful and _POINT_MAY_GROUP.fullmatch(cell):
                        doubtful = f"{path}, line {line}: `{name}` is {cell}"
                    points_group = points_group or bool(_POINT_IS_NO_DECIMAL.fullmatch(cell))
                    yield Value(track_id, name, number, observed_at)
            except BadValue as fault:
                first_fault.setdefault(name, f"{path}, line {line}: {fault}")
                if isinstance(fault, values.Ambiguous):
                    numeric.add(name)
            if name in numeric and name in first_fault:
                raise LinernotesError(first_fault[name])
    if doubtful and points_group:
        raise LinernotesError(
            f"{doubtful}, whose point could mean thousands or decimals: "
            "save the file with one decimal mark and no thousands separators"
        )
    if not numeric:
        raise LinernotesError(f"{path} has no column of numbers beside track_id")
    if first_fault:
        log.warning(
            "%s: ignoring the columns %s, which hold no numbers", path, ", ".join(list(first_fault)[:20])
        )
