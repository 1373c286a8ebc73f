"""Prints rows as a table, CSV or JSON. Text from users and services stays text in each."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain
from typing import Any

FORMATS = ("table", "csv", "json")
# C0, C1, and the marks that turn the direction of the text that follows.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_TABLE_ROWS = 1000
_LIST_ITEMS = 8


def print_records(records: Sequence[dict[str, Any]], form: str) -> None:
    print_rows(list(records[0]) if records else [], (list(record.values()) for record in records), form)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], form: str) -> None:
    {"table": _print_table, "csv": _print_csv, "json": _print_json}[form](columns, rows)


def printable(text: str) -> str:
    """Replaces control characters, by which text could steer a terminal, with spaces."""
    return _CONTROL.sub(" ", text)


def _escaped(control: re.Match[str]) -> str:
    return f"\\u{ord(control[0]):04x}"


def _json(value: Any) -> str:
    """The value as JSON, with every control character escaped."""
    return _CONTROL.sub(_escaped, json.dumps(value, ensure_ascii=False))


def _plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, Decimal) and value == value.to_integral_value():
        return int(value)  # as a float, a long one would lose its last digits
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)


def _print_json(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    keys = [
        f"{name}_{columns[:at].count(name)}" if name in columns[:at] else name
        for at, name in enumerate(columns)
    ]
    sys.stdout.write("[")
    for index, row in enumerate(rows):
        record = _json(dict(zip(keys, map(_plain, row), strict=True)))
        sys.stdout.write(f"{',' if index else ''}\n  {record}")
    sys.stdout.write("\n]\n")


def _csv_cell(value: Any) -> Any:
    plain = _plain(value)
    if isinstance(plain, list | dict):
        return _json(plain)
    # A spreadsheet would run this as a formula. The apostrophe makes it text.
    return f"'{plain}" if isinstance(plain, str) and FORMULA.match(plain) else plain


def _print_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    is_seen = sys.stdout.isatty()  # CSV has no escapes, so a file or a pipe gets the text as it is
    for row in chain([columns], rows):
        # The writer quotes a lone carriage return only if its own line end has one.
        csv.writer(line := io.StringIO()).writerow(map(_csv_cell, row))
        text = line.getvalue().removesuffix("\r\n")
        print(_CONTROL.sub(_escaped, text) if is_seen else text)


def cell_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        more = f", … {len(value) - _LIST_ITEMS} more" if len(value) > _LIST_ITEMS else ""
        return f"[{', '.join(map(cell_text, value[:_LIST_ITEMS]))}{more}]"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    if isinstance(value, datetime):
        return value.isoformat(sep=" ", timespec="seconds")
    return "" if value is None else printable(str(value))


def _print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headers = (Column(Text(printable(name)), overflow="fold") for name in columns)
    table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, row in enumerate(rows):
        if index == _TABLE_ROWS:
            print(f"Showing the first {_TABLE_ROWS} rows. --format csv or json gives all.", file=sys.stderr)
            break
        table.add_row(*(Text(cell_text(value)) for value in row))
    # Rows wrap to fit a terminal, and stay on one line each in a pipe.
    Console(width=None if sys.stdout.isatty() else 100_000).print(table)
