"""Verifies, compacts and vacuums the tables."""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.warehouse.checks import bad_vectors, duplicate_keys
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.storage import Location
from linernotes.warehouse.store import Store, writer_properties
from linernotes.warehouse.tables import TABLES, TRAINING_SETS

log = logging.getLogger("linernotes")


@dataclass
class Outcome:
    table: str
    files_before: int = 0
    files_after: int = 0
    files_deleted: int = 0
    problems: list[str] = field(default_factory=list)


def maintain(store: Store, keep_days: int, set_aside: bool = False) -> list[Outcome]:
    """A table with a problem is left as it is. `set_aside` first moves its damaged files to `damaged/`."""
    with store.lock("maintain"):
        written = [table for table in TABLES if table.name in store.layout.versions()]
        pinned = _pinned_versions(store) or {}
        outcomes = [_verify(store, table, pinned.get(table.name, set()), set_aside) for table in written]
        sound = [outcome for outcome in outcomes if not outcome.problems]
        for outcome in sound:
            _compact(store, outcome)
        # New readers must have the compacted files before any old one goes.
        store.publish(force=True)
        with store.lock("pins"), store.lock("publish"):
            if (needed := _pinned_versions(store)) is None:
                log.warning(
                    "Nothing is vacuumed while the record of what training needs is damaged or set aside"
                )
            else:
                for outcome in sound:
                    _vacuum(store, outcome, needed.get(outcome.table, set()), keep_days)
    return outcomes


def _verify(store: Store, table: Table, pinned: set[int], set_aside: bool) -> Outcome:
    layout, name = store.layout, table.name
    current, *older = (store.snapshot({name: version}) for version in (layout.versions()[name], *pinned))
    for snapshot in (current, *older):
        if snapshot.unreadable:
            return Outcome(
                name, problems=[f"{snapshot.unreadable[name]}. Restore the table's folder from a backup"]
            )
    outcome = Outcome(name, len(current.files[name]), len(current.files[name]))
    given_up = {file.name for file in _damaged_folder(store, name).glob("*")}
    needed = {file for snapshot in older for file in snapshot.files[name] if Path(file).name not in given_up}
    damaged = [
        file
        for file in sorted(needed | set(current.files[name]))
        if not _is_readable(layout.storage.path(file))
    ]
    if damaged and not set_aside:
        remedy = "Restore it from a backup, or give up its rows with `maintain --set-aside`"
        outcome.problems = [f"{file} is missing or damaged. {remedy}" for file in damaged]
        return outcome
    if damaged:
        _set_aside(store, name, list(map(layout.storage.path, damaged)))
    if needed & set(damaged):
        log.warning(
            "Training sets that were read from the damaged files of %s can no longer be rebuilt", name
        )
    rules = {"share a key": duplicate_keys}
    if "embedding" in table.schema.names:
        rules["have a bad vector"] = bad_vectors
    with store.connect() as db:
        for fault, rule in rules.items():
            if rows := rule(db, table).to_pylist():
                outcome.problems.append(f"{len(rows)} rows of {name} {fault}, such as {rows[0]}")
    return outcome


def _is_readable(file: Location) -> bool:
    try:
        with file.open("rb") as opened, pq.ParquetFile(opened) as parquet:
            for batch in parquet.iter_batches(batch_size=8192):
                batch.validate(full=True)
    except (OSError, pa.ArrowException):
        return False
    return True


def _damaged_folder(store: Store, name: str) -> Path:
    return store.layout.root / "damaged" / name


def _set_aside(store: Store, name: str, files: list[Location]) -> None:
    folder = _damaged_folder(store, name)
    folder.mkdir(parents=True, exist_ok=True)
    with store.lock(f"write-{name}"):
        for file in files:
            present = file.exists()  # an empty file stands for one that was missing
            (folder / file.name).write_bytes(file.read_bytes() if present else b"")
            if present:
                file.unlink()
        store.layout.open_table(name).repair()
        store.layout.note_version(name)


def _pinned_versions(store: Store) -> dict[str, set[int]] | None:
    """None if some may be unknown."""
    if _damaged_folder(store, TRAINING_SETS.name).exists():
        return None
    try:
        with store.connect() as db:
            recorded = scalar(db, "SELECT list(table_versions) FROM training_sets") or ()
    except duckdb.Error:
        return None
    pinned: dict[str, set[int]] = {}
    for versions in recorded:
        for name, version in json.loads(versions).items():
            pinned.setdefault(name, set()).add(version)
    return pinned


def _compact(store: Store, outcome: Outcome) -> None:
    with store.lock(f"write-{outcome.table}"):
        delta = store.layout.open_table(outcome.table)
        [table] = (table for table in TABLES if table.name == outcome.table)
        delta.optimize.compact(max_concurrent_tasks=2, writer_properties=writer_properties(table))
        delta.create_checkpoint()
        store.layout.note_version(outcome.table)
    outcome.files_after = len(delta.file_uris())


def _vacuum(store: Store, outcome: Outcome, pinned: set[int], keep_days: int) -> None:
    with store.lock(f"write-{outcome.table}"):
        # A full vacuum also takes the files that a killed writer never committed.
        deleted = store.layout.open_table(outcome.table).vacuum(
            retention_hours=24 * keep_days,
            enforce_retention_duration=False,
            keep_versions=sorted(pinned),
            full=True,
            dry_run=False,
        )
    outcome.files_deleted = len(deleted)
