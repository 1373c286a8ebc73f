"""Carries out a plan. Each step can be done twice, so a killed deletion is finished by doing it all again."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from linernotes.home import Home
from linernotes.pipelines.deleting.cleaning import Cleaner
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.deleting.runs import rebuildable_runs, remove_runs
from linernotes.pipelines.html_pages.writing import is_our_page
from linernotes.settings.file import change_settings
from linernotes.warehouse.erasing import rewrite
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.leftovers import clear_leftovers, remove_indexes
from linernotes.warehouse.log_erasing import check_erasable
from linernotes.warehouse.tables import DELETIONS

log = logging.getLogger("linernotes")

_CACHED_ANSWERS = f"llm/{'[0-9a-f]' * 32}.txt"


@contextmanager
def nothing_else_writing(home: Home) -> Iterator[None]:
    """Waits for the steps that are at work, which could store more of what is about to go."""
    with ExitStack() as held:
        steps = sorted(path.stem for path in (home.path / "locks").glob("asset-*.lock"))
        for name in ("delete", *steps, "maintain", "ingest"):
            held.enter_context(home.store.lock(name))
        yield


def check_can_finish(layout: Layout, plan: Plan) -> None:
    """Refuses a plan that could not be finished. Once stored, it would block the home."""
    for table in Cleaner(plan).tables(layout):
        layout.check_files(table.name)
        if plan.purge:
            check_erasable(layout, table.name)


def carry_out(home: Home, plan: Plan) -> None:
    """Does all but erase Dagster's history. The caller holds `nothing_else_writing`."""
    store = home.store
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
        _purge_files(home, plan)
    store.publish(force=True)


def _purge_files(home: Home, plan: Plan) -> None:
    remove_runs(home.store, plan.runs_to_remove)
    remove_indexes(home.store)
    pages = [file for file in home.path.glob("reports/*.html") if is_our_page(file)]
    for file in (*pages, *home.path.glob(_CACHED_ANSWERS)):
        file.unlink()
    clear_leftovers(home.store.layout)
    if plan.runs_to_remove:
        log.warning(
            "Removed the models that may hold the text: %s. A run trains a new one",
            ", ".join(plan.runs_to_remove),
        )
    if lost := sorted(set(plan.rebuildable_runs) - set(rebuildable_runs(home.store))):
        log.warning("The training sets of these runs can no longer be rebuilt: %s", ", ".join(lost))
