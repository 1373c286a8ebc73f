"""What a table or a view is made of."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from linernotes.warehouse.deletion import Rule, Text

FACTS = 'STRUCT("name" VARCHAR, "share" DOUBLE, tracks BIGINT, known BIGINT, basis VARCHAR)[]'
_FACT = {
    "name": pa.string(),
    "share": pa.float64(),
    "tracks": pa.int64(),
    "known": pa.int64(),
    "basis": pa.string(),
}
ARROW_TYPES = {
    FACTS: pa.list_(pa.struct(_FACT)),
    "VARCHAR": pa.string(),
    "VARCHAR[]": pa.list_(pa.string()),
    "BOOLEAN": pa.bool_(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "FLOAT[]": pa.list_(pa.float32()),
    "TIMESTAMP": pa.timestamp("us", tz="UTC"),
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    doc: str


@dataclass(frozen=True)
class Table:
    """A Delta table. The store adds `stored_at` to each row."""

    name: str
    doc: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    on_delete: tuple[Rule, ...] = field(repr=False)
    """What `delete` does to its rows."""
    text: Text = field(repr=False)
    """Which columns hold people's text, which a purge erases."""
    is_public: bool = True
    """Whether a view of the same name shows it."""
    properties: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """Delta's table properties, if it needs any of its own."""

    @property
    def schema(self) -> pa.Schema:
        return pa.schema((column.name, ARROW_TYPES[column.type]) for column in self.columns)

    def rows(self, records: Iterable[Mapping[str, Any]]) -> pa.Table:
        return pa.Table.from_pylist(list(records), schema=self.schema)

    def without(self, deleted: Set[str], rows: pa.Table) -> pa.Table:
        """What is left of the rows once the things with these marks are deleted."""
        for rule in self.on_delete if deleted else ():
            rows = rule.apply(rows, deleted)
        return rows


@dataclass(frozen=True)
class View:
    """A public view: `sql/<name>.sql` if there is such a file, else the table of the same name."""

    name: str
    doc: str
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class Macro:
    """A public table macro, whose body is `sql/<name>.sql`."""

    name: str
    parameters: tuple[str, ...]
    doc: str
