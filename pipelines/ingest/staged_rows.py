"""Rows on their way to a table. Many wait on disk, and come back in parts that fit in memory."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.warehouse.catalog import parquet_files
from linernotes.warehouse.schema import Table

ROWS_IN_MEMORY = 50_000
ROWS_PER_PART = 500_000


class StagedRows:
    def __init__(self, table: Table, dealt_by: str) -> None:
        """Rows that agree in the column `dealt_by` come back in the same part."""
        self.table, self._dealt_by, self.count = table, dealt_by, 0
        self._pending: list[dict[str, Any]] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._files: list[str] = []

    def add(self, row: dict[str, Any]) -> None:
        self._pending.append(row)
        self.count += 1
        if len(self._pending) == ROWS_IN_MEMORY:
            self._spill()

    def all(self) -> pa.Table:
        return pa.concat_tables(self.parts())

    def parts(self) -> Iterator[pa.Table]:
        """Yields the rows in one or more parts. The column `arrival` gives the order in which they came."""
        if not self._files:
            yield self._numbered()
            return
        self._spill()
        count = math.ceil(self.count / ROWS_PER_PART)
        for part in range(count):
            with duckdb.connect() as db:
                query = f"FROM {parquet_files(self._files)} WHERE hash({self._dealt_by}) % {count} = {part}"
                rows = db.sql(query).to_arrow_table().cast(self._numbered().schema)
            yield rows

    def _numbered(self) -> pa.Table:
        arrival = pa.arange(self.count - len(self._pending), self.count)
        # Arrow reads dicts as structs several times faster than Python can turn them into columns.
        rows = pa.Table.from_struct_array(pa.array(self._pending, pa.struct(self.table.schema)))
        return rows.append_column("arrival", arrival)

    def _spill(self) -> None:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="linernotes-")
        self._files.append(str(Path(self._folder.name) / f"{len(self._files)}.parquet"))
        pq.write_table(self._numbered(), self._files[-1])
        self._pending.clear()
