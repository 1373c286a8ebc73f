"""What a purge means for the trained models."""

import json
from collections.abc import Iterator
from pathlib import Path

from linernotes.models.runs.folders import IMPORTING, remove_run_folder, run_folders
from linernotes.models.runs.pointers import Pointers
from linernotes.models.runs.registry import UNTRAINED
from linernotes.pipelines.deleting.plan import Plan
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.store import Store

_SHORTEST_TEXT_SOUGHT = 12  # a shorter one may be in any model's vocabulary


def _training_sets(store: Store) -> Iterator[tuple[str, Snapshot]]:
    with store.connect() as db:
        runs = records(db, "SELECT run_id, table_versions FROM training_runs WHERE table_versions NOTNULL")
    for run in runs:
        yield run["run_id"], store.snapshot(json.loads(run["table_versions"]))


def rebuildable_runs(store: Store) -> list[str]:
    return [run_id for run_id, snapshot in _training_sets(store) if snapshot.is_whole()]


def note_runs(store: Store, plan: Plan) -> None:
    """Adds to a purge's plan which models go, and which runs know nothing of it."""
    knowing, stored = _runs_that_know(store, plan), {folder.name for folder in run_folders(_models(store))}
    with store.connect() as db:
        recorded = scalar(db, "SELECT list(run_id) FROM training_runs") or ()
        shown = db.sql("SELECT source, playlist_id FROM caption_reviews WHERE track_ids NOTNULL").fetchall()
    if plan.changed_playlists.isdisjoint(shown):  # a language model sees approved captions under any run
        plan.unknowing_runs = {UNTRAINED, *recorded} - knowing
    plan.runs_to_remove, plan.rebuildable_runs = sorted(knowing & stored), rebuildable_runs(store)


def _runs_that_know(store: Store, plan: Plan) -> set[str]:
    """The runs that may have learned from a playlist that changes, or whose files quote a purged text."""
    with store.connect() as db:  # what an imported model learned from is unknown
        knowing = set(scalar(db, "SELECT list(run_id) FROM training_runs WHERE table_versions ISNULL") or ())
    for run_id, snapshot in _training_sets(store):
        if not snapshot.is_whole():
            knowing.add(run_id)
            continue
        with snapshot.connect() as db:
            learned = db.sql("SELECT source, playlist_id FROM dataset WHERE split = 'train'").fetchall()
        if not plan.changed_playlists.isdisjoint(learned):
            knowing.add(run_id)
    long = [text.lower() for text in plan.own_texts if len(text) >= _SHORTEST_TEXT_SOUGHT]
    spellings = {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in long for escaped in (True, False)}
    for file in (file for folder in run_folders(_models(store)) for file in folder.glob("*.json")):
        content = file.read_text(encoding="utf-8", errors="replace").lower()
        if any(text in content for text in spellings):
            knowing.add(file.parent.name)
    return knowing


def remove_runs(store: Store, run_ids: list[str]) -> None:
    """Deletes these runs' folders, the pointers to them, and every model still being trained or compared."""
    with store.connect() as db:
        recorded = {run["run_id"] for run in records(db, "SELECT run_id FROM training_runs")}
    Pointers(store.layout.root).forget(run_ids)
    models = _models(store)
    for folder in (*run_folders(models), *run_folders(models / "comparison"), *models.glob(IMPORTING)):
        if folder.name in run_ids or folder.name not in recorded:
            remove_run_folder(folder)


def _models(store: Store) -> Path:
    return store.layout.root / "models"
