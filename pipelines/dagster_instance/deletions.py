"""Deleting from a home, with Dagster's history of it."""

import logging
import shutil
from collections.abc import Callable
from contextlib import suppress

from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.home import DELETING_FILE, Home
from linernotes.pipelines.deleting.carrying_out import delete, finish, nothing_else_writing
from linernotes.pipelines.deleting.plan import Plan, recall_replaced_rows
from linernotes.pipelines.deleting.reach import extend_purge
from linernotes.warehouse import memos

log = logging.getLogger("linernotes")


def delete_from(
    home: Home, make_plan: Callable[[DuckDBPyConnection], Plan], agree: Callable[[Plan], None]
) -> None:
    """Plans a deletion and carries it out. `agree` is shown the plan first, and raises to stop it."""
    if not home.store.is_writable:
        raise LinernotesError(f"{home.path} is read-only, so nothing can be deleted from it")
    with nothing_else_writing(home):
        finish(home, _erase_history)
        with home.store.connect() as db:
            recall_replaced_rows(db, home.store.layout)
            plan = make_plan(db)
            if plan.purge:
                extend_purge(home.store, db, plan)
        agree(plan)
        delete(home, plan, _erase_history)
    if (home.path / "dagster").exists():
        from linernotes.pipelines.asset_state.changes import report_changed_rows
        from linernotes.pipelines.asset_state.names import Names
        from linernotes.pipelines.dagster_instance.instance import explaining_damage, open_instance

        # The deletion is done even if the history is out of reach. The sensor then reports it later.
        with suppress(LinernotesError), open_instance(home) as instance, explaining_damage(home):
            report_changed_rows(home, instance, Names())


def finish_deleting(home: Home) -> None:
    if (home.path / DELETING_FILE).exists():
        log.warning("Finishing a deletion that was interrupted")
        with nothing_else_writing(home):
            finish(home, _erase_history)


def _erase_history(home: Home, plan: Plan) -> None:
    from linernotes.pipelines.dagster_instance.history import erase_from_history

    shutil.rmtree(home.path / memos.FOLDER, ignore_errors=True)
    erase_from_history(home, plan.texts, None if plan.is_text_lost else plan.own_words)
