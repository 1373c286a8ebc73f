"""The DuckDB files that other programs open: the home's own, and self-contained copies."""

import atexit
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from linernotes.runtime.atomic import replacing, write_atomically
from linernotes.runtime.interrupts import interruptibly
from linernotes.warehouse import catalog
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.queries import literal
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.tables import TABLES
from linernotes.warehouse.views import VIEWS

_PUBLIC = [(view.name, view) for view in VIEWS]


@cache
def scratch_folder() -> Path:
    """A temporary folder for what a read-only home cannot hold. It lasts until the process ends."""
    folder = Path(mkdtemp(prefix="linernotes-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def publish(layout: Layout, force: bool, audio_version: str | None) -> Path:
    """Writes `linernotes.duckdb` if it is out of date, and returns its path.

    It never opens the present file, which would briefly lock out a client that opens it to write.
    """
    versions = layout.versions()
    places = [(layout.database, layout.root / "locks" / "published.json")]
    if not layout.is_writable:
        places.append((scratch_folder() / layout.database.name, scratch_folder() / "published.json"))

    def state(database: Path) -> str:
        stat = database.stat()
        return json.dumps(
            [str(layout.tables), versions, catalog.version(), audio_version, stat.st_size, stat.st_mtime_ns]
        )

    for database, record in places:
        with suppress(FileNotFoundError):
            if not force and record.read_bytes() == state(database).encode():
                return database
    snapshot = Snapshot.of(layout, versions)
    with layout.storage.connect() as db, _new_database(db, database):
        whole = catalog.create_views(db, snapshot.files, snapshot.unreadable, audio_version=audio_version)
        catalog.create_macros(db, audio_version)
        db.execute("BEGIN")
        catalog.add_comments(db, "VIEW", [*_PUBLIC, *((f"stored.{table.name}", table) for table in TABLES)])
        db.execute("COMMIT")
    # While a table is damaged the file is built each time, so that a restored one is seen.
    write_atomically(record, state(database) if whole else "")
    return database


def export(snapshot: Snapshot, target: Path) -> None:
    """Writes a DuckDB file in which each public view is a table, with the comments and macros."""
    with snapshot.connect() as db, _new_database(db, target):
        for view in VIEWS:
            db.execute("USE memory")
            interruptibly(db, db.execute, f"CREATE TABLE new.{view.name} AS FROM {view.name}")
        db.execute("USE new")
        catalog.create_macros(db, snapshot.audio_version)
        catalog.add_comments(db, "TABLE", _PUBLIC)


@contextmanager
def _new_database(db: duckdb.DuckDBPyConnection, target: Path) -> Iterator[None]:
    """Attaches a new database that replaces the target after the block, since an open file is locked."""
    with replacing(target) as scratch:
        try:
            # The oldest storage format, so that clients need not be as new as ours.
            db.execute(f"ATTACH {literal(str(scratch))} AS new (STORAGE_VERSION 'v1.0.0'); USE new")
            yield
            db.execute("CHECKPOINT new; USE memory; DETACH new")
        finally:
            scratch.with_name(f"{scratch.name}.wal").unlink(missing_ok=True)
