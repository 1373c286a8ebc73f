"""Verifies, compacts and vacuums the tables."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable

from warehouse.checks import bad_vectors, duplicate_keys
from warehouse.errors import LinernotesError
from warehouse.queries import scalar
from warehouse.schema import Table
from warehouse.snapshot import Snapshot
from warehouse.store import Store
from warehouse.tables import TABLES, TRAINING_SETS


@dataclass
class Outcome:
    table: str
    files_before: int = 0
    files_after: int = 0
    files_deleted: int = 0
    problems: list[str] = field(default_factory=list)


def maintain(store: Store, keep_days: float, set_aside: bool = False) -> list[Outcome]:
    """A table with a problem is left as it is. `set_aside` first moves its damaged files to `damaged/`."""
    with store.lock("maintain"):
        written = [table for table in TABLES if table.name in store.layout.versions()]
        outcomes = {table.name: _verify(store, table, set_aside) for table in written}
        sound = [name for name, outcome in outcomes.items() if not outcome.problems]
        for name in sound:
            with store.lock(f"write-{name}"):
                delta = DeltaTable(store.layout.table(name))
                delta.optimize.compact()
                delta.create_checkpoint()
                outcomes[name].files_after = len(delta.file_uris())
        # New readers must have the compacted files before any old one goes.
        store.publish(force=True)
        # Without its record of what training needs, nothing may be deleted.
        if TRAINING_SETS.name in sound or TRAINING_SETS.name not in outcomes:
            with store.lock("pins"), store.lock("publish"):
                pinned = _pinned_versions(store)
                for name in sound:
                    _vacuum(store, outcomes[name], pinned.get(name, set()), keep_days)
    return list(outcomes.values())


def _verify(store: Store, table: Table, set_aside: bool) -> Outcome:
    layout, name = store.layout, table.name
    snapshot = Snapshot.of(layout, {name: layout.versions()[name]})
    if name in snapshot.unreadable:
        return Outcome(name, problems=[f"{snapshot.unreadable[name]}. Restore that folder from a backup"])
    files = [Path(file) for file in snapshot.files[name]]
    outcome = Outcome(name, len(files), len(files))
    damaged = [file for file in files if not _is_readable(file)]
    if damaged and not set_aside:
        remedy = "Restore it from a backup, or give up its rows with `maintain --set-aside`"
        outcome.problems = [f"{file} is missing or damaged. {remedy}" for file in damaged]
        return outcome
    if damaged:
        _set_aside(store, name, damaged)
    rules = {"share a key": duplicate_keys}
    if "embedding" in table.schema.names:
        rules["have a bad vector"] = bad_vectors
    with store.connect() as db:
        for fault, rule in rules.items():
            if rows := rule(db, table).to_pylist():
                outcome.problems.append(f"{len(rows)} rows of {name} {fault}, such as {rows[0]}")
    return outcome


def _is_readable(file: Path) -> bool:
    try:
        with pq.ParquetFile(file) as parquet:
            for batch in parquet.iter_batches(batch_size=8192):
                batch.validate(full=True)
    except (OSError, pa.ArrowException):
        return False
    return True


def _set_aside(store: Store, name: str, files: list[Path]) -> None:
    folder = store.layout.root / "damaged" / name
    folder.mkdir(parents=True, exist_ok=True)
    with store.lock(f"write-{name}"):
        for file in filter(Path.exists, files):
            file.replace(folder / file.name)
        DeltaTable(store.layout.table(name)).repair()


def _pinned_versions(store: Store) -> dict[str, set[int]]:
    pinned: dict[str, set[int]] = {}
    with store.connect() as db:
        for versions in scalar(db, "SELECT list(table_versions) FROM training_sets") or ():
            for name, version in json.loads(versions).items():
                pinned.setdefault(name, set()).add(version)
    return pinned


def _vacuum(store: Store, outcome: Outcome, pinned: set[int], keep_days: float) -> None:
    folder = store.layout.table(outcome.table)
    with store.lock(f"write-{outcome.table}"):
        delta = DeltaTable(folder)
        if missing := {version for version in pinned if version > delta.version()}:
            raise LinernotesError(f"{folder} has lost version {min(missing)}, which a training run needs")
        # A full vacuum also takes the files that a killed writer never committed.
        deleted = delta.vacuum(
            retention_hours=round(24 * keep_days),
            enforce_retention_duration=False,
            keep_versions=sorted(pinned),
            full=True,
            dry_run=False,
        )
    outcome.files_deleted = len(deleted)
