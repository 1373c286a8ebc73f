"""Writes Delta tables, and reads them through DuckDB."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import duckdb
import pyarrow as pa
from filelock import FileLock

from warehouse import databases
from warehouse.layout import Layout
from warehouse.queries import literal, scalar
from warehouse.schema import Table
from warehouse.snapshot import Snapshot

_TABLE_PROPERTIES = {
    # A training run is rebuilt from old table versions, so their log entries must never expire.
    "delta.enableExpiredLogCleanup": "false",
    # How long the log remembers when a file was replaced, and so the most that a vacuum can keep it.
    "delta.deletedFileRetentionDuration": "interval 365 days",
}


class Store:
    def __init__(self, root: Path) -> None:
        self.layout = Layout(root.resolve())
        self._shared: tuple[dict[str, int], duckdb.DuckDBPyConnection] | None = None
        self.layout.check_path()
        (self.layout.root / "locks").mkdir(parents=True, exist_ok=True)
        self.layout.check_format()

    def lock(self, name: str) -> FileLock:
        """Keeps other processes out of one piece of work. A killed process holds nothing."""
        return FileLock(self.layout.root / "locks" / f"{name}.lock")

    def connect(
        self, versions: Mapping[str, int] | None = None, unsaved: Mapping[Table, pa.Table] | None = None
    ) -> duckdb.DuckDBPyConnection:
        """A connection with all the views, fixed at the given table versions or at today's.

        `unsaved` rows appear as if they had just been appended.
        """
        versions = self.layout.versions() if versions is None else versions
        if unsaved:
            stamped = {table: _stamp(table, rows) for table, rows in unsaved.items()}
            return self.snapshot(versions).connect(unsaved=stamped)
        # Creating the views takes longer than most queries, so cursors share them until a table changes.
        if self._shared is None or self._shared[0] != versions:
            self._shared = dict(versions), self.snapshot(versions).connect()
        return self._shared[1].cursor()

    def snapshot(self, versions: Mapping[str, int] | None = None) -> Snapshot:
        return Snapshot.of(self.layout, self.layout.versions() if versions is None else versions)

    def append(self, table: Table, rows: pa.Table) -> int:
        if rows.num_rows:
            self._write(table, rows, "append")
        return rows.num_rows

    def append_new(self, table: Table, rows: pa.Table) -> int:
        """Appends the rows whose key the table lacks, each once."""
        same_key = " AND ".join(f'fresh."{c}" IS NOT DISTINCT FROM old."{c}"' for c in table.key)
        key = ", ".join(f'"{column}"' for column in table.key)
        with self.lock(f"new-{table.name}"), self.connect() as db:
            db.register("fresh", rows)
            query = f"SELECT DISTINCT ON ({key}) * FROM fresh ANTI JOIN stored.{table.name} old ON {same_key}"
            return self.append(table, db.sql(query).to_arrow_table())

    def replace(self, table: Table, rows: pa.Table, *only: str) -> bool:
        """Replaces all rows, or those whose key starts with `only`. Writes nothing if they are the same."""
        predicate = " AND ".join(f"{c} = {literal(v)}" for c, v in zip(table.key, only, strict=False)) or None
        compared = ", ".join(f'"{c.name}"' for c in table.columns if c.name != "stored_at")
        old = f"SELECT {compared} FROM stored.{table.name} WHERE {predicate or 'true'}"
        new = f"SELECT {compared} FROM fresh"
        with self.connect() as db:
            db.register("fresh", rows)
            changed = scalar(db, f"SELECT EXISTS ({old} EXCEPT ALL {new}) OR EXISTS ({new} EXCEPT ALL {old})")
        if changed:
            self._write(table, rows, "overwrite", predicate)
        return bool(changed)

    def publish(self, force: bool = False) -> Path:
        """Brings `linernotes.duckdb` up to date with the tables and with where the home now is."""
        with self.lock("publish"):
            databases.publish(self.layout, force)
        return self.layout.database

    def _write(
        self, table: Table, rows: pa.Table, mode: Literal["append", "overwrite"], predicate: str | None = None
    ) -> None:
        from deltalake import write_deltalake

        # Under the lock, commits cannot conflict, and `stored_at` follows their order.
        with self.lock(f"write-{table.name}"):
            self.layout.check_log(table.name)
            write_deltalake(
                self.layout.table(table.name),
                _stamp(table, rows),
                mode=mode,  # type: ignore[arg-type]
                predicate=predicate if table.name in self.layout.versions() else None,
                description=table.doc,
                configuration=_TABLE_PROPERTIES,
            )
            self.layout.note_version(table.name)


def _stamp(table: Table, rows: pa.Table) -> pa.Table:
    now = pa.repeat(pa.scalar(datetime.now(UTC)), rows.num_rows)
    arrays = [now if field.name == "stored_at" else rows[field.name] for field in table.schema]
    return pa.table(arrays, names=table.schema.names).cast(table.schema)
