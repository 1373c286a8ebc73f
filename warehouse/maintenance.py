"""Verifies, compacts and vacuums the tables."""

import json
import logging
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import replacing
from linernotes.warehouse.checkpoints import are_checkpoints_sound, remove_checkpoints, write_checkpoint
from linernotes.warehouse.checks import bad_vectors, duplicate_keys
from linernotes.warehouse.erasing import purged_files
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.leftovers import clear_leftovers, remove_indexes
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.storage import Location
from linernotes.warehouse.store import Store, writer_properties
from linernotes.warehouse.tables import TABLES, TRAINING_SETS

log = logging.getLogger("linernotes")

_RESTORE = "Restore the table's folder from a backup"


@dataclass
class Outcome:
    table: str
    files_before: int = 0
    files_after: int = 0
    files_deleted: int = 0
    problems: list[str] = field(default_factory=list)


def maintain(store: Store, keep_days: int, set_aside: bool = False, tidy: bool = True) -> list[Outcome]:
    """Verifies the tables and, if `tidy`, compacts and vacuums them.

    A table with a problem is left as it is. `set_aside` first moves its damaged files to `damaged/`.
    """
    if not store.is_writable:
        raise LinernotesError(f"{store.layout.root} is read-only, so it cannot be maintained")
    with store.lock("maintain"):
        written = [table for table in TABLES if table.name in store.layout.versions()]
        pinned = _pinned_versions(store) or {}
        outcomes = [_verify(store, table, pinned.get(table.name, set()), set_aside) for table in written]
        if not tidy:
            return outcomes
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
        if cleared := clear_leftovers(store.layout):
            log.info("Unfinished files deleted: %d", cleared)
        remove_indexes(store)  # they have no checksums
    return outcomes


def _verify(store: Store, table: Table, pinned: set[int], set_aside: bool) -> Outcome:
    layout, name = store.layout, table.name
    with store.lock(f"write-{name}"):
        version = layout.version(name)
        if fault := _verify_log(layout, name, version):
            return Outcome(name, problems=[fault])
    current, *older = (store.snapshot({name: each}) for each in (version, *pinned))
    for snapshot in (current, *older):
        if snapshot.unreadable:
            return Outcome(name, problems=[f"{snapshot.unreadable[name]}. {_RESTORE}"])
    outcome = Outcome(name, len(current.files[name]), len(current.files[name]))
    given_up = {file.name for file in layout.damaged(name).glob("*")} | purged_files(layout, name)
    needed = {Path(file).name for snapshot in older for file in snapshot.files[name]} - given_up
    files = sorted(needed | {Path(file).name for file in current.files[name]})
    altered = set(layout.checksums(name).mismatches(files, layout.checksums(name).all_recorded(version)))
    # A file may have been damaged before its checksum was taken.
    damaged = [file for file in files if file in altered or not _is_readable(layout.table(name) / file)]
    if damaged and not set_aside:
        remedy = "Restore it from a backup, or give up its rows with `maintain --set-aside`"
        outcome.problems = [
            f"{layout.table(name) / file} is missing or damaged. {remedy}" for file in damaged
        ]
        return outcome
    if damaged:
        _set_aside(store, name, damaged)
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


def _verify_log(layout: Layout, name: str, latest: int) -> str | None:
    """Returns what is wrong with the commits. If nothing is, it mends their records and checkpoints."""
    checksums = layout.checksums(name)
    try:
        layout.check_log(name)
    except LinernotesError as error:
        return str(error)
    records = {
        version: checksums.record(version) for version in range(layout.first_version(name), latest + 1)
    }
    for version, record in records.items():
        if not checksums.is_commit_sound(version, record):
            return f"{layout.commit_file(name, version)} is missing or damaged. {_RESTORE}"
    for version in (version for version, record in records.items() if record is None):
        if checksums.record_file(version).exists():
            log.warning("%s was damaged, and is written again", checksums.record_file(version))
        checksums.adopt(version)
    if not are_checkpoints_sound(layout, name, checksums.all_recorded(latest)):
        log.warning("A checkpoint of %s was damaged or unfinished, and is written again", name)
        remove_checkpoints(layout, name)
    return None


def _is_readable(file: Location) -> bool:
    try:
        with file.open("rb") as opened, pq.ParquetFile(opened) as parquet:
            for batch in parquet.iter_batches(batch_size=8192):
                batch.validate(full=True)
    except (OSError, pa.ArrowException):
        return False
    return True


def _set_aside(store: Store, name: str, files: list[str]) -> None:
    with store.lock(f"write-{name}"):
        for file in files:
            _move(store.layout.table(name) / file, store.layout.damaged(name))
        store.layout.open_table(name).repair()
        store.layout.note_version(name)


def _move(file: Location, folder: Path) -> None:
    """Moves a file into a folder. If it is missing, an empty file stands for it."""
    folder.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        (folder / file.name).touch()
        return
    with replacing(folder / file.name) as copy, file.open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    file.unlink()


def _pinned_versions(store: Store) -> dict[str, set[int]] | None:
    """The versions of each table that training sets need, or None if some may be unknown."""
    if store.layout.damaged(TRAINING_SETS.name).exists():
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
    firsts = {name: store.layout.first_version(name) for name in pinned}
    return {name: {each for each in versions if each >= firsts[name]} for name, versions in pinned.items()}


def _compact(store: Store, outcome: Outcome) -> None:
    with store.lock(f"write-{outcome.table}"):
        delta = store.layout.open_table(outcome.table)
        [table] = (table for table in TABLES if table.name == outcome.table)
        delta.optimize.compact(max_concurrent_tasks=2, writer_properties=writer_properties(table))
        store.layout.note_version(outcome.table)
        write_checkpoint(store.layout, outcome.table)
    outcome.files_after = len(delta.file_uris())


def _vacuum(store: Store, outcome: Outcome, pinned: set[int], keep_days: int) -> None:
    """Deletes only what a verified commit added and another replaced. Any other file is moved out."""
    layout, name = store.layout, outcome.table
    with store.lock(f"write-{name}"):
        delta = layout.open_table(name)
        unused = delta.vacuum(
            retention_hours=24 * keep_days,
            enforce_retention_duration=False,
            keep_versions=sorted(pinned),
            full=True,
            dry_run=True,
        )
        committed = {file for _, file in layout.checksums(name).all_recorded(delta.version())}
        for file in (layout.table(name) / unquote(each) for each in unused):
            if file.name in committed:
                file.unlink(missing_ok=True)
                outcome.files_deleted += 1
            elif file.exists():
                _move(file, layout.unclaimed(name))
                log.warning(
                    "No commit names %s, as after a killed write. It is now in %s",
                    file.name,
                    layout.unclaimed(name),
                )
