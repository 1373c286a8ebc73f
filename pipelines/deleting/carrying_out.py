"""Carries out a plan. Each step can be done twice, so a killed deletion is finished by doing it all again."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from linernotes.home import DELETING_FILE, Home
from linernotes.pipelines.deleting.cleaning import Cleaner
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.deleting.runs import rebuildable_runs, remove_runs
from linernotes.pipelines.html_pages.writing import is_our_page
from linernotes.runtime.atomic import write_atomically
from linernotes.settings.file import change_settings
from linernotes.warehouse.erasing import rewrite
from linernotes.warehouse.leftovers import clear_leftovers, remove_indexes
from linernotes.warehouse.log_erasing import check_erasable
from linernotes.warehouse.tables import DELETIONS

log = logging.getLogger("linernotes")

_CACHED_ANSWERS = f"llm/{'[0-9a-f]' * 32}.txt"

EraseHistory = Callable[[Home, Plan], None]


@contextmanager
def nothing_else_writing(home: Home) -> Iterator[None]:
    """Waits for the steps that are at work, which could store more of what is about to go."""
    with ExitStack() as held:
        steps = sorted(path.stem for path in (home.path / "locks").glob("asset-*.lock"))
        for name in ("delete", *steps, "maintain", "ingest"):
            held.enter_context(home.store.lock(name))
        yield


def delete(home: Home, plan: Plan, erase_history: EraseHistory) -> None:
    """Stores the plan and carries it out.

    The caller holds `nothing_else_writing`. Once the plan is stored, the deletion will be finished, even
    after a kill.
    """
    layout = home.store.layout
    for table in Cleaner(plan).tables(layout):  # a stored plan that cannot be finished would block the home
        layout.check_files(table.name)
        if plan.purge:
            check_erasable(layout, table.name)
    write_atomically(home.path / DELETING_FILE, plan.model_dump_json())
    finish(home, erase_history)


def finish(home: Home, erase_history: EraseHistory) -> None:
    store, file = home.store, home.path / DELETING_FILE
    if not file.exists():
        return
    plan = Plan.model_validate_json(file.read_bytes())
    if plan.source in ("deezer", "spotify") and getattr(home.settings, plan.source).enabled:
        change_settings(home.settings_file, {plan.source: {"enabled": False}})
        log.warning("[%s] is now off in the settings, or a refresh would fetch it again", plan.source)
    cleaner = Cleaner(plan)
    for table in cleaner.tables(store.layout):
        rewrite(store, table, partial(cleaner.clean, table), plan.purge)
    store.append_new(DELETIONS, DELETIONS.rows(plan.lasting))
    for track_id in plan.fetched_track_ids:
        (home.path / "audio" / f"{track_id}.mp3").unlink(missing_ok=True)
    if plan.purge:
        _purge_files(home, plan, erase_history)
    store.publish(force=True)
    file.unlink()


def _purge_files(home: Home, plan: Plan, erase_history: EraseHistory) -> None:
    remove_runs(home.store, plan.runs_to_remove)
    remove_indexes(home.store)
    pages = [file for file in home.path.glob("reports/*.html") if is_our_page(file)]
    for file in (*pages, *home.path.glob(_CACHED_ANSWERS)):
        file.unlink()
    clear_leftovers(home.store.layout)
    erase_history(home, plan)
    if plan.runs_to_remove:
        log.warning(
            "Removed the models that may hold the text: %s. A run trains a new one",
            ", ".join(plan.runs_to_remove),
        )
    if lost := sorted(set(plan.rebuildable_runs) - set(rebuildable_runs(home.store))):
        log.warning("The training sets of these runs can no longer be rebuilt: %s", ", ".join(lost))
