"""Rows on their way to a table. Many wait on disk, and come back in parts that fit in memory."""

import math
import tempfile
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.warehouse.catalog import parquet_files
from linernotes.warehouse.schema import Table

ROWS_PER_BATCH = 2_000  # so few that they are still in the processor's cache when Arrow reads them
ROWS_PER_PART = 500_000


class StagedRows:
    def __init__(self, table: Table, dealt_by: str) -> None:
        """Rows that agree in the column `dealt_by` come back in the same part."""
        self.table, self._dealt_by, self.count = table, dealt_by, 0
        self._pending: list[dict[str, Any]] = []
        self._batches: list[pa.Table] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._files: list[str] = []

    def add(self, row: dict[str, Any]) -> None:
        self._pending.append(row)
        self.count += 1
        if self.count % ROWS_PER_BATCH == 0:
            self._pack()
            if self.count % ROWS_PER_PART == 0:
                self._spill()

    def parts(self) -> Iterator[pa.Table]:
        """Yields the rows in one or more parts. The column `arrival` gives the order in which they came."""
        self._pack()
        if not self._files:
            yield pa.concat_tables(self._batches)
            return
        schema, count = self._batches[0].schema, math.ceil(self.count / ROWS_PER_PART)
        self._spill()
        for part in range(count):
            with duckdb.connect() as db:
                query = f"FROM {parquet_files(self._files)} WHERE hash({self._dealt_by}) % {count} = {part}"
                rows = db.sql(query).to_arrow_table().cast(schema)
            yield rows

    def _pack(self) -> None:
        arrival = pa.arange(self.count - len(self._pending), self.count)
        # Arrow reads dicts as structs several times faster than Python can turn them into columns.
        rows = pa.Table.from_struct_array(pa.array(self._pending, pa.struct(self.table.schema)))
        self._batches.append(rows.append_column("arrival", arrival))
        self._pending.clear()

    def _spill(self) -> None:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="linernotes-")
        self._files.append(f"{self._folder.name}/{len(self._files)}.parquet")
        pq.write_table(pa.concat_tables(self._batches), self._files[-1])
        self._batches.clear()
