"""Deleting from a home, with Dagster's history of it."""

import logging
import shutil
from collections.abc import Callable
from contextlib import suppress

from linernotes.errors import LinernotesError
from linernotes.home import DELETING_FILE, Home
from linernotes.pipelines.deleting.carrying_out import carry_out, check_can_finish, nothing_else_writing
from linernotes.pipelines.deleting.plan import Plan, make_plan
from linernotes.pipelines.deleting.reach import extend_purge
from linernotes.runtime.atomic import write_atomically
from linernotes.warehouse import memos

log = logging.getLogger("linernotes")


def delete_from(home: Home, named: dict[str, str], purge: bool, agree: Callable[[Plan], None]) -> None:
    """Plans a deletion and carries it out. `agree` is shown the plan first, and raises to stop it."""
    if not home.store.is_writable:
        raise LinernotesError(f"{home.path} is read-only, so nothing can be deleted from it")
    with nothing_else_writing(home):
        _finish(home)
        with home.store.connect() as db:
            plan = make_plan(db, home.store.layout, named, purge)
            if plan.purge:
                extend_purge(home.store, db, plan)
        agree(plan)
        check_can_finish(home.store.layout, plan)
        # Once the plan is stored, the deletion will be finished, even after a kill.
        write_atomically(home.path / DELETING_FILE, plan.model_dump_json())
        _finish(home)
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
            _finish(home)


def _finish(home: Home) -> None:
    if not (file := home.path / DELETING_FILE).exists():
        return
    carry_out(home, plan := Plan.model_validate_json(file.read_bytes()))
    if plan.purge:
        from linernotes.pipelines.dagster_instance.history import erase_from_history

        shutil.rmtree(home.path / memos.FOLDER, ignore_errors=True)
        erase_from_history(home, plan.texts, None if plan.is_text_lost else plan.own_words)
    file.unlink()
