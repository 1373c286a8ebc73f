"""Writes Delta tables, and reads them through DuckDB."""

import random
import time
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from linernotes.errors import LinernotesError
from linernotes.warehouse import databases
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.migrations import bring_up_to_date
from linernotes.warehouse.queries import literal, scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.storage import Storage

if TYPE_CHECKING:
    from deltalake import DeltaTable, WriterProperties

_COMMIT_ATTEMPTS = 30
_TABLE_PROPERTIES = {
    # A training run is rebuilt from old table versions, so their log entries must never expire.
    "delta.enableExpiredLogCleanup": "false",
    # How long the log remembers when a file was replaced, and so the most that a vacuum can keep it.
    "delta.deletedFileRetentionDuration": "interval 365 days",
}


class Store:
    def __init__(self, root: Path, storage: Storage | None = None) -> None:
        self.layout = Layout(root.resolve(), storage or Storage())
        self.audio_version: str | None = None
        """The audio encoder version that `playlist_vectors` and the macros follow. A home sets it."""
        self._shared: tuple[object, duckdb.DuckDBPyConnection] | None = None
        self.layout.check_path()
        if self.is_writable:
            (self.layout.root / "locks").mkdir(parents=True, exist_ok=True)
        bring_up_to_date(self.layout)

    @property
    def is_writable(self) -> bool:
        return self.layout.is_writable

    def lock(self, name: str) -> FileLock:
        """A lock that keeps other processes out of one piece of work. A kill releases it."""
        folder = self.layout.root / "locks" if self.is_writable else databases.scratch_folder()
        return FileLock(folder / f"{name}.lock")

    def connect(self, versions: Mapping[str, int] | None = None) -> duckdb.DuckDBPyConnection:
        """A connection with all the views, fixed at the given table versions or at today's."""
        versions = self.layout.versions() if versions is None else versions
        # Creating the views takes longer than most queries, so cursors share them until a table changes.
        shared = self._shared
        if shared is None or shared[0] != (versions, self.audio_version):
            shared = self._shared = (dict(versions), self.audio_version), self.snapshot(versions).connect()
        return shared[1].cursor()

    def snapshot(self, versions: Mapping[str, int] | None = None) -> Snapshot:
        return Snapshot.of(
            self.layout, self.layout.versions() if versions is None else versions, self.audio_version
        )

    def append(self, table: Table, rows: pa.Table) -> int:
        if self.layout.storage.tables and "stored_at" not in table.key:
            return self.append_new(table, rows)  # another machine may have done the same work
        return self._commit(table, lambda: rows, "append") or 0

    def append_new(self, table: Table, rows: pa.Table) -> int:
        """Appends the rows whose key the table lacks, each once."""
        same_key = " AND ".join(f'fresh."{c}" IS NOT DISTINCT FROM old."{c}"' for c in table.key)
        key = ", ".join(f'"{column}"' for column in table.key)

        def unknown_rows() -> pa.Table:
            with self.connect() as db:
                db.register("fresh", rows.select(table.key).append_column("nth", pa.arange(0, rows.num_rows)))
                query = f"SELECT min(nth) FROM fresh ANTI JOIN stored.{table.name} old ON {same_key}"
                return rows.take(db.sql(f"{query} GROUP BY {key} ORDER BY 1").to_arrow_table()[0])

        return (rows.num_rows and self._commit(table, unknown_rows, "append")) or 0

    def replace(self, table: Table, rows: pa.Table, *only: str) -> bool:
        """Replaces all rows, or those whose key starts with `only`. Writes nothing if they are the same."""
        predicate = " AND ".join(f"{c} = {literal(v)}" for c, v in zip(table.key, only, strict=False)) or None
        compared = ", ".join(f'"{c.name}"' for c in table.columns if c.name != "stored_at")
        old = f"SELECT {compared} FROM stored.{table.name} WHERE {predicate or 'true'}"
        new = f"SELECT {compared} FROM fresh"
        with self.connect() as db:
            db.register("fresh", rows)
            changed = scalar(db, f"SELECT count(*) FROM ({old})") != rows.num_rows
            changed = changed or scalar(db, f"SELECT EXISTS ({old} EXCEPT ALL {new})")
        if changed:
            self._commit(table, lambda: rows, "overwrite", predicate)
        return bool(changed)

    def publish(self, force: bool = False) -> Path:
        """Brings `linernotes.duckdb` up to date with the tables and with where the home now is.

        For a read-only home whose file is out of date, it returns a temporary one.
        """
        with self.lock("publish"):
            return databases.publish(self.layout, force, self.audio_version)

    def rewrite(self, table: Table, prepare: Callable[[], pa.Table | None]) -> bool:
        """Replaces all rows with those of `prepare`, which keep their `stored_at`, unless it gives None."""
        return self._commit(table, prepare, "overwrite", keeps_times=True) is not None

    def _commit(
        self,
        table: Table,
        prepare: Callable[[], pa.Table | None],
        mode: Literal["append", "overwrite"],
        predicate: str | None = None,
        keeps_times: bool = False,
    ) -> int | None:
        """Commits the version after the one that `prepare` saw. Returns the number of rows, if it wrote.

        The lock keeps out this machine's other writers. If another machine's comes first, it starts again.
        """
        from deltalake import CommitProperties, write_deltalake
        from deltalake.exceptions import DeltaError

        layout, name, mark = self.layout, table.name, uuid.uuid4().hex
        if not self.is_writable:
            raise LinernotesError(f"{layout.root} is read-only, so nothing can be stored in it")
        with self.lock(f"write-{name}"):
            for attempt in count(1):
                seen = layout.version(name)
                rows = prepare()
                if rows is None or (mode == "append" and not rows.num_rows):
                    return None
                delta = layout.open_table(name, seen) if seen >= 0 else None
                how: dict[str, Any] = {"mode": "error"}
                if delta:
                    how = {
                        "mode": mode,
                        "predicate": predicate,
                        "schema_mode": "merge",
                    }
                    if predicate:  # Delta copies the other rows of the files that it replaces
                        layout.check_files(name)
                try:
                    write_deltalake(
                        delta or str(layout.table(name)),
                        rows if keeps_times else _stamp(table, rows, _next_time(delta)),
                        **how,
                        description=table.doc,
                        configuration={**_TABLE_PROPERTIES, **table.properties},
                        storage_options=layout.storage.delta_options(),
                        writer_properties=writer_properties(table),
                        commit_properties=CommitProperties({"linernotes": mark}, max_commit_retries=0),
                    )
                except DeltaError:
                    if layout.version(name) == seen or attempt == _COMMIT_ATTEMPTS:
                        raise
                    # Ours may have landed, and only what follows a commit, such as a checkpoint, failed.
                    if mark.encode() not in layout.commit_file(name, seen + 1).read_bytes():
                        time.sleep(random.uniform(0, 0.05 * attempt))
                        continue
                layout.note_version(name)
                break
        return None if rows is None else rows.num_rows


def writer_properties(table: Table) -> "WriterProperties":
    """The table's Parquet settings: small row groups, so that a read of a few rows decodes little else.

    Vectors are not compressed, since they hardly shrink and are read several times faster as they are.
    """
    from deltalake import ColumnProperties, WriterProperties

    if "embedding" not in table.schema.names:
        return WriterProperties(compression="SNAPPY", max_row_group_size=16_384)
    plain = ColumnProperties(dictionary_enabled=False)
    return WriterProperties(
        compression="UNCOMPRESSED", default_column_properties=plain, max_row_group_size=4096
    )


def _next_time(delta: "DeltaTable | None") -> datetime:
    """Now, or just after the table's newest row if the clock has stepped back. The newest row must win."""
    files = pa.table(delta.get_add_actions(flatten=True)) if delta and delta.file_uris() else pa.table({})
    newest = pc.max(files["max.stored_at"]).as_py() if "max.stored_at" in files.column_names else None
    now = datetime.now(UTC)
    return max(now, newest + timedelta(milliseconds=1)) if newest else now  # Delta rounds it down to that


def _stamp(table: Table, rows: pa.Table, stored_at: datetime) -> pa.Table:
    times = pa.repeat(pa.scalar(stored_at), rows.num_rows)
    arrays = [times if field.name == "stored_at" else rows[field.name] for field in table.schema]
    return pa.table(arrays, names=table.schema.names).cast(table.schema)
