"""The DuckDB files that other programs open: the home's own, and self-contained copies."""

import atexit
import json
import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import replacing, write_atomically
from linernotes.runtime.interrupts import interruptibly
from linernotes.warehouse import catalog
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.queries import literal
from linernotes.warehouse.schema import Table
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.tables import TABLES
from linernotes.warehouse.views import VIEWS

log = logging.getLogger("linernotes")

_PUBLIC = [(view.name, view) for view in VIEWS]


@cache
def scratch_folder() -> Path:
    """A temporary folder for what a read-only home cannot hold. It lasts until the process ends."""
    folder = Path(mkdtemp(prefix="linernotes-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def publish(layout: Layout, force: bool, audio_version: str | None) -> Path:
    """Writes `linernotes.duckdb` if it is out of date, and returns its path.

    DuckDB never opens the present file, which would briefly lock out a client that opens it to write.
    Windows cannot replace a file that a client has open. Then a temporary one serves, unless `force` is set.
    """
    places = [(layout.database, layout.root / "locks" / "published.json")]
    if layout.is_writable:
        try:
            return _publish(layout, places, force, audio_version)
        except PermissionError as error:
            held = f"{layout.database} cannot be brought up to date: close any program that has it open"
            if force:  # files that it names may be deleted next
                raise LinernotesError(f"{held} ({error})") from error
            _warn_once(held)
    places.append((scratch_folder() / layout.database.name, scratch_folder() / "published.json"))
    return _publish(layout, places, force, audio_version)


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def _publish(layout: Layout, places: list[tuple[Path, Path]], force: bool, audio_version: str | None) -> Path:
    """Returns the first database that is up to date, or writes the last. Each comes with its record."""
    versions = layout.versions()

    def frame(database: Path) -> list[object]:
        """All that the file depends on, other than the tables' versions."""
        stat = database.stat()
        return [str(layout.tables), catalog.version(), audio_version, stat.st_size, stat.st_mtime_ns]

    for database, record in places:
        changed = None
        with suppress(FileNotFoundError, ValueError, TypeError):
            published_frame, published = json.loads(record.read_bytes())
            if not force and published_frame == frame(database):
                changed = [each for each in TABLES if versions.get(each.name) != published.get(each.name)]
        if changed == []:
            return database
    is_whole = False
    # The length of a table's vectors decides a public column's type, so that needs a new file.
    if changed and not any("dimensions" in table.schema.names for table in changed):
        latest = {each.name: versions[each.name] for each in changed if each.name in versions}
        with suppress(duckdb.Error):  # the present file is damaged
            is_whole = _update(Snapshot.of(layout, latest, audio_version), database, changed)
    is_whole = is_whole or _build(Snapshot.of(layout, versions, audio_version), database)
    # While a table is damaged the file is built each time, so that a restored one is seen.
    write_atomically(record, json.dumps([frame(database), versions]) if is_whole else "")
    return database


def _build(snapshot: Snapshot, database: Path) -> bool:
    with snapshot.storage.connect() as db, _new_database(db, database):
        is_whole = snapshot.create_views(db)
        catalog.create_macros(db, snapshot.audio_version)
        db.execute("BEGIN")
        catalog.add_comments(db, "VIEW", [*_PUBLIC, *_stored(TABLES)])
        db.execute("COMMIT")
    return is_whole


def _update(snapshot: Snapshot, database: Path, changed: Sequence[Table]) -> bool:
    """Replaces only the changed tables' views, in a copy. It is much quicker than a new file."""
    with snapshot.storage.connect() as db, _new_database(db, database, from_copy=True):
        is_whole = snapshot.create_stored_views(db, changed)
        catalog.add_comments(db, "VIEW", _stored(changed))
        catalog.create_macros(db, snapshot.audio_version, changed)
    return is_whole


def _stored(tables: Iterable[Table]) -> list[tuple[str, Table]]:
    return [(f"stored.{table.name}", table) for table in tables]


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
def _new_database(db: duckdb.DuckDBPyConnection, target: Path, from_copy: bool = False) -> Iterator[None]:
    """Attaches a new database that replaces the target after the block, since an open file is locked."""
    with replacing(target) as scratch:
        if from_copy:
            shutil.copyfile(target, scratch)
        try:
            # The oldest storage format, so that clients need not be as new as ours.
            db.execute(f"ATTACH {literal(str(scratch))} AS new (STORAGE_VERSION 'v1.0.0'); USE new")
            yield
            db.execute("CHECKPOINT new; USE memory; DETACH new")
        finally:
            scratch.with_name(f"{scratch.name}.wal").unlink(missing_ok=True)
