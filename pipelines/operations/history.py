"""Takes things out of Dagster's history: old runs, and the texts of a purge."""

import json
import logging
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.operations.failures import reword_failures
from linernotes.pipelines.operations.instance import POSTGRES_VARIABLE, explaining_damage, open_instance
from linernotes.pipelines.operations.names import OWN_JOB_TAG
from linernotes.pipelines.operations.quoting import quoting

log = logging.getLogger("linernotes")

ERASED = "[erased]"
# Dagster has no way to edit its history, so these columns of JSON are rewritten with SQL.
_RECORDS = {
    "event_logs": "event",
    "asset_keys": "last_materialization",
    "asset_check_executions": "evaluation_event",
    "runs": "run_body",
    "job_ticks": "tick_body",
    "daemon_heartbeats": "body",
}
# Only these fields are edited. The others hold Dagster's own names, which a title such as "playlists" equals.
_PROSE = {"message", "user_message", "description", "text", "md_str", "stack", "skip_reason"}
_CONFIGURATION = {"ops", "resources"}
_QUOTED_ROWS = ("preview", "offending_rows")
_RUN_FILES = "history/runs/????????-????-????-????-????????????.db"
_WAIT_SECONDS = 60


def forget_runs(home: Home, days: int) -> int:
    """Deletes our runs that finished more than `days` ago, frees their space, and returns their number."""
    folder, before = home.path / "dagster", datetime.now(UTC) - timedelta(days=days)
    with open_instance(home) as instance, explaining_damage(home):
        runs = instance.get_runs(dg.RunsFilter(updated_before=before))
        old = [run.run_id for run in runs if run.is_finished and _is_ours(run)]
        # Dagster leaves a deleted run's file, and a kill may have left its events too.
        filed = [] if _is_postgres(home) else [file.stem for file in folder.glob(_RUN_FILES)]
        for run_id in {*old, *(each for each in filed if not instance.has_run(each))}:
            instance.delete_run(run_id)
            for file in folder.glob(f"history/runs/{run_id}.db*"):
                file.unlink()
            shutil.rmtree(folder / "storage" / run_id, ignore_errors=True)
        for file in filter(Path.exists, (folder / "history/runs.db", folder / "history/runs/index.db")):
            with _vacuuming(file):
                pass
    return len(old)


def erase_from_history(home: Home, texts: Sequence[str]) -> None:
    """Drops all previews of rows and all log files, and blanks each message that quotes one of the texts.

    It can be called again after a kill. `alerts.json` needs nothing, since it holds only digests and times.
    """
    quotes, folder = quoting(texts), home.path / "dagster"

    def blank(text: str) -> str:
        return ERASED if quotes(text) else text

    reword_failures(home.store, blank)
    if _is_postgres(home):
        _erase_from_postgres(home, blank)
    with home.store.lock("dagster"), explaining_damage(home):
        for file in sorted(folder.rglob("*")):
            if file.suffix in (".out", ".err", ".log"):
                file.unlink()
            elif file.name.endswith(".db"):
                with _vacuuming(file) as db:
                    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
                    for table in tables & set(_RECORDS):
                        _erase_from_table(db.cursor(), table, "?", blank)


def _is_ours(run: dg.DagsterRun) -> bool:
    """Whether Linernotes started the run. One from the UI or from the first release has no tag of ours."""
    return (
        OWN_JOB_TAG in run.tags
        or run.job_name in ("cli_import", "cli_run")
        or "linernotes.pipelines.definitions" in str(run.job_code_origin)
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


def _erase_from_postgres(home: Home, blank: Callable[[str], str]) -> None:
    with open_instance(home):  # which explains a server that cannot be reached
        import psycopg2

    with closing(psycopg2.connect(os.environ[POSTGRES_VARIABLE])) as db:
        db.autocommit = True
        for table in _RECORDS:
            _erase_from_table(db.cursor(), table, "%s", blank)
            db.cursor().execute(f"VACUUM FULL {table}")
    log.warning(
        "The text is gone from Dagster's tables. PostgreSQL's write-ahead log and backups may keep it"
    )


def _erase_from_table(cursor: Any, table: str, mark: str, blank: Callable[[str], str]) -> None:
    column, last = _RECORDS[table], -1
    while True:
        cursor.execute(f"SELECT id, {column} FROM {table} WHERE id > {last} ORDER BY id LIMIT 1000")
        if not (rows := cursor.fetchall()):
            return
        for last, body in rows:
            record = json.loads(body or "null")
            if (erased := _erased(record, blank)) != record:
                update = f"UPDATE {table} SET {column} = {mark} WHERE id = {last}"
                cursor.execute(update, [json.dumps(erased, sort_keys=True)])


def _erased(value: Any, blank: Callable[[str], str], is_prose: bool = False) -> Any:
    if isinstance(value, dict):
        return {
            key: _erased(item, blank, is_prose or key in _PROSE or key in _CONFIGURATION)
            for key, item in value.items()
        }
    if isinstance(value, list):
        kept = (item for item in value if not (isinstance(item, dict) and item.get("label") in _QUOTED_ROWS))
        return [_erased(item, blank, is_prose) for item in kept]
    return blank(value) if is_prose and isinstance(value, str) else value
