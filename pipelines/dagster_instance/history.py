"""Takes things out of Dagster's history: old runs, and the texts of a purge."""

import json
import logging
import os
import re
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.asset_state.failures import reword_failures
from linernotes.pipelines.asset_state.names import OWN_JOB_TAG
from linernotes.pipelines.dagster_instance.instance import POSTGRES_VARIABLE, explaining_damage, open_instance
from linernotes.pipelines.dagster_instance.quoting import quoting
from linernotes.pipelines.deleting.quotes import is_telling

log = logging.getLogger("linernotes")

ERASED = "[erased]"
# Deleting a run leaves these, and Dagster has no public way to delete them. Each column holds JSON.
_OUTSIDE_RUNS = {
    "asset_check_executions": "evaluation_event",
    "job_ticks": "tick_body",
    "daemon_heartbeats": "body",
}
_IN_RUNS = ("event_logs", "runs", "run_tags", "asset_keys")
# Only these fields are searched. The others hold Dagster's names, which a title such as "playlists" equals.
_PROSE = {"message", "user_message", "description", "text", "md_str", "stack", "skip_reason", "data"}
_CONFIGURATION = {"ops", "resources"}
_LOG_FILES = ("storage/**/*.out", "storage/**/*.err", "logs/event.log*")
_DATABASES = ("history/**/*.db", "schedules/*.db")
_RUN_FILES = "history/runs/????????-????-????-????-????????????.db"
_RUN_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
_WAIT_SECONDS = 60


def forget_runs(home: Home, days: int) -> int:
    """Deletes our runs that finished more than `days` ago, frees their space, and returns their number."""
    folder, before = home.path / "dagster", datetime.now(UTC) - timedelta(days=days)
    with open_instance(home) as instance, explaining_damage(home):
        runs = instance.get_runs(dg.RunsFilter(updated_before=before))
        old = [run.run_id for run in runs if run.is_finished and _is_ours(run)]
        _delete_runs(home, instance, old)
        for file in filter(Path.exists, (folder / "history/runs.db", folder / "history/runs/index.db")):
            with _vacuuming(file):
                pass
    return len(old)


def erase_from_history(home: Home, texts: Collection[str], words: Collection[str] | None) -> None:
    """Deletes our log files, and each run or other record that quotes one of the texts.

    One of the words is enough for a run of ours, which may show what a model wrote. If they are not known,
    all our runs go. What another job recorded goes only for a whole text, and not for a small number.
    It can be called again after a kill. `alerts.json` holds only digests and times.
    """
    quotes, folder = quoting(filter(is_telling, texts)), home.path / "dagster"
    may_repeat = bool if words is None else quoting([*texts, *words])
    reword_failures(home.store, lambda cause: ERASED if may_repeat(cause) else cause)
    with open_instance(home) as instance, explaining_damage(home):
        runs = instance.get_runs()
        theirs = {run.run_id for run in runs if not _is_ours(run)}

        def must_go(record: str) -> bool:
            sought = may_repeat if theirs.isdisjoint(_RUN_ID.findall(record)) else quotes
            return any(map(sought, _prose(json.loads(record))))

        affected = {
            run.run_id
            for run in runs
            if must_go(dg.serialize_value(run))
            or any(must_go(dg.serialize_value(event)) for event in instance.all_logs(run.run_id))
        }
        latest = instance.get_latest_materialization_events(instance.get_asset_keys())
        # A wipe drops the copy that Dagster keeps of an asset's last event, also of a run deleted earlier.
        instance.wipe_assets(
            [
                key
                for key, event in latest.items()
                if event and (event.run_id in affected or must_go(dg.serialize_value(event)))
            ]
        )
        _delete_runs(home, instance, affected)
    if _is_postgres(home):
        _erase_from_postgres(must_go)
    with home.store.lock("dagster"), explaining_damage(home):
        for own in (folder, folder / "postgres"):
            for file in [file for pattern in _LOG_FILES for file in own.glob(pattern)]:
                if theirs.isdisjoint(file.parts) or quotes(file.read_text("utf-8", "replace")):
                    file.unlink()
        for file in [file for pattern in _DATABASES for file in folder.glob(pattern)]:
            with _vacuuming(file) as db:
                for table in _OUTSIDE_RUNS.keys() & {
                    name for (name,) in db.execute("SELECT name FROM sqlite_master")
                }:
                    _delete_quoting(db.cursor(), table, must_go)


def _delete_runs(home: Home, instance: dg.DagsterInstance, run_ids: Collection[str]) -> None:
    folder = home.path / "dagster"
    # Dagster leaves a deleted run's file, and a kill may have left its events too.
    filed = [] if _is_postgres(home) else [file.stem for file in folder.glob(_RUN_FILES)]
    for run_id in {*run_ids, *(each for each in filed if not instance.has_run(each))}:
        instance.delete_run(run_id)
        for file in folder.glob(f"history/runs/{run_id}.db*"):
            file.unlink()
        shutil.rmtree(folder / "storage" / run_id, ignore_errors=True)


def _is_ours(run: dg.DagsterRun) -> bool:
    """Whether Linernotes started the run, by its tag, its job or where its code is."""
    return (
        OWN_JOB_TAG in run.tags
        or run.job_name in ("cli_import", "cli_run")
        or "pipelines.definitions" in str(run.job_code_origin)
    )


def _is_postgres(home: Home) -> bool:
    return home.settings.storage.history == "postgres"


@contextmanager
def _vacuuming(file: Path) -> Iterator[sqlite3.Connection]:
    """Opens an SQLite file, and vacuums it after the block, so that no free page or log holds old text."""
    with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS)) as db:
        with db:
            yield db
        db.execute("VACUUM")
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise LinernotesError(f"Another program is reading {file}: stop it, and try again")


def _erase_from_postgres(must_go: Callable[[str], bool]) -> None:
    import psycopg2

    with closing(psycopg2.connect(os.environ[POSTGRES_VARIABLE])) as db:
        db.autocommit = True
        for table in _OUTSIDE_RUNS:
            _delete_quoting(db.cursor(), table, must_go)
        db.cursor().execute(f"VACUUM FULL {', '.join((*_IN_RUNS, *_OUTSIDE_RUNS))}")
    log.warning(
        "The text is gone from Dagster's tables. PostgreSQL's write-ahead log and backups may keep it"
    )


def _delete_quoting(cursor: Any, table: str, must_go: Callable[[str], bool]) -> None:
    cursor.execute(f"SELECT id, {_OUTSIDE_RUNS[table]} FROM {table}")
    for row_id in [row_id for row_id, record in cursor if must_go(record or "null")]:
        cursor.execute(f"DELETE FROM {table} WHERE id = {row_id}")


def _prose(value: Any, is_prose: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            if key != "__class__":
                yield from _prose(item, is_prose or key in _PROSE or key in _CONFIGURATION)
    elif isinstance(value, list):
        for item in value:
            yield from _prose(item, is_prose)
    elif is_prose and isinstance(value, str):
        yield value
