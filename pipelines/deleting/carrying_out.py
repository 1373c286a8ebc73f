"""Carries out a plan. Each step can be done twice, so a killed deletion is finished by doing it all again."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linernotes.features.text.names import words_of
from linernotes.home import DELETING_FILE, Home
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.deleting.quotes import Quotes
from linernotes.pipelines.deleting.runs import rebuildable_runs, remove_runs
from linernotes.pipelines.ingest.barrier import Barrier
from linernotes.pipelines.sources.services.deezer import is_id
from linernotes.runtime.atomic import write_atomically
from linernotes.settings.file import change_settings
from linernotes.warehouse import tables
from linernotes.warehouse.deletion import mark_of
from linernotes.warehouse.erasing import rewrite
from linernotes.warehouse.leftovers import clear_leftovers
from linernotes.warehouse.schema import Table

log = logging.getLogger("linernotes")

_REMADE_BY_A_RUN = (
    tables.DATASET,
    tables.PLAYLIST_PROFILES,
    tables.CAPTION_ISSUES,
    tables.SUGGESTED_CAPTIONS,
)
_OF_PAST_RUNS = (tables.PREDICTIONS, tables.COMPARISON_PREDICTIONS)
# Columns in which a row about something else may quote the text.
_QUOTING = {
    "caption", "masked_caption", "title", "description", "prediction", "reference",
    "evidence", "claim", "text", "detail", "owner",
}  # fmt: skip
_MAY_QUOTE = (
    *_REMADE_BY_A_RUN,
    *_OF_PAST_RUNS,
    tables.AUDIT_CAPTIONS,
    tables.TEXT_EMBEDDINGS,
    tables.REFRESHES,
    tables.EDITOR_SCORES,
)
_WRITTEN_BY_MODELS = {"prediction", "title", "description", "text"}
_CACHES = ("indexes", "reports", "llm")

EraseHistory = Callable[[Home, list[str]], None]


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
    for table in _tables_to_clean(home, plan):  # a stored plan that cannot be finished would block the home
        home.store.layout.check_files(table.name)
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
    store.append_new(tables.DELETIONS, tables.DELETIONS.rows(plan.lasting))
    quotes = Quotes(plan.own_texts)
    for table in _tables_to_clean(home, plan):
        rewrite(store, table, partial(_clean, plan, quotes, table), plan.purge)
    for track_id in filter(is_id, plan.deleted_track_ids):
        (home.path / "audio" / f"{track_id}.mp3").unlink(missing_ok=True)
    if plan.purge:
        _purge_files(home, plan, erase_history)
    store.publish(force=True)
    file.unlink()


def _purge_files(home: Home, plan: Plan, erase_history: EraseHistory) -> None:
    remove_runs(home.store, plan.runs_to_remove)
    with home.store.lock("indexes"):
        for folder in filter(lambda path: path.exists(), (home.path / name for name in _CACHES)):
            shutil.rmtree(folder)
    clear_leftovers(home.store.layout)
    erase_history(home, sorted(plan.texts))
    if plan.runs_to_remove:
        log.warning(
            "Removed the models that may hold the text: %s. A run trains a new one",
            ", ".join(plan.runs_to_remove),
        )
    if lost := sorted(set(plan.rebuildable_runs) - set(rebuildable_runs(home.store))):
        log.warning("The training sets of these runs can no longer be rebuilt: %s", ", ".join(lost))


def _tables_to_clean(home: Home, plan: Plan) -> list[Table]:
    """The tables that the plan may touch, last written first, so that no row refers to one that has gone."""
    written = home.store.layout.versions()
    return [table for table in reversed(tables.TABLES) if table.name in written and _may_hold(plan, table)]


def _may_hold(plan: Plan, table: Table) -> bool:
    names = set(table.schema.names)
    if table is tables.ALBUM_LOOKUPS or ("track_id" in names and "tag" not in names):
        return bool(plan.deleted_track_ids)
    return table in _MAY_QUOTE or bool(names & {"source", "tag", "word"})


def _clean(plan: Plan, quotes: Quotes, table: Table, rows: pa.Table) -> pa.Table:
    if table is tables.DELETIONS:
        return _purged_deletions(plan, rows) if plan.purge else rows
    rows = Barrier(frozenset(plan.marks)).clean(table, rows)
    goes = np.zeros(rows.num_rows, bool)
    if table in _REMADE_BY_A_RUN or (plan.purge and table in _OF_PAST_RUNS):
        keys = zip(rows["source"].to_pylist(), rows["playlist_id"].to_pylist(), strict=True)
        goes |= np.array([key in plan.changed_playlists for key in keys], bool)
    if table is tables.AUDIT_CAPTIONS:
        is_listed = pc.is_in(rows["item_id"], pa.array(plan.deleted_playlist_ids, pa.string()))
        goes |= pc.and_(is_listed, pc.starts_with(rows["audit"], "playlists by ")).to_numpy()
    for name in _QUOTING & set(rows.column_names) if plan.purge and table in _MAY_QUOTE else ():
        cells = rows[name].to_pylist()
        goes |= np.array([bool(quotes.within(cell)) for cell in cells], bool)
        if name in _WRITTEN_BY_MODELS:
            has_word = np.array([not plan.own_words.isdisjoint(words_of(cell)) for cell in cells], bool)
            goes |= has_word & _may_repeat_a_part(plan, table, rows)
    return rows.filter(~goes)


def _may_repeat_a_part(plan: Plan, table: Table, rows: pa.Table) -> np.ndarray:
    """Whether each row may repeat part of a purged text, as a model that learned it can."""
    if table in (tables.PREDICTIONS, tables.SUGGESTED_CAPTIONS):
        return np.array([run in plan.knowing_runs for run in rows["run_id"].to_pylist()], bool)
    return np.full(rows.num_rows, table in (tables.COMPARISON_PREDICTIONS, tables.TEXT_EMBEDDINGS))


def _purged_deletions(plan: Plan, rows: pa.Table) -> pa.Table:
    """Updates `deletions` for a purge: marks its own rows as purged, and drops others that name what goes."""
    own = {row["deleted"] for row in plan.lasting}
    kept = [
        row | {"is_purged": True} if row["deleted"] in own else row
        for row in rows.to_pylist()
        if row["deleted"] in own
        or plan.marks.isdisjoint([mark_of("track", row["track_id"]), mark_of("tag", row["tag"])])
    ]
    return pa.Table.from_pylist(kept, rows.schema)
