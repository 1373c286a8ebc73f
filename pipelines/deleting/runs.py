"""What a purge means for the trained models."""

import json
from collections.abc import Iterator
from pathlib import Path

from linernotes.models.runs.folders import IMPORTING, remove_run_folder, run_folders
from linernotes.models.runs.pointers import Pointers
from linernotes.models.runs.registry import UNTRAINED
from linernotes.pipelines.deleting.plan import Plan
from linernotes.warehouse.queries import records
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.store import Store

_SHORTEST_TEXT_SOUGHT = 12  # a shorter one may be in any model's vocabulary


def _training_sets(store: Store) -> dict[str, Snapshot | None]:
    """What each recorded run learned from. None if that is unknown, as for an imported model, or lost."""
    with store.connect() as db:
        runs = db.sql("SELECT run_id, table_versions FROM training_runs").fetchall()
    read = {run_id: versions and store.snapshot(json.loads(versions)) for run_id, versions in runs}
    return {run_id: each if each and each.is_whole() else None for run_id, each in read.items()}


def rebuildable_runs(store: Store) -> list[str]:
    return [run_id for run_id, snapshot in _training_sets(store).items() if snapshot]


def note_runs(store: Store, plan: Plan) -> None:
    """Adds to a purge's plan which models go, and which runs know nothing of it."""
    recorded, folders = _training_sets(store), list(run_folders(Pointers(store.layout.root).folder))
    knowing = {run_id for run_id, snapshot in recorded.items() if _may_have_learned(snapshot, plan)}
    knowing.update(_runs_that_quote(folders, plan))
    with store.connect() as db:
        shown = db.sql("SELECT source, playlist_id FROM caption_reviews WHERE track_ids NOTNULL").fetchall()
    if plan.changed_playlists.isdisjoint(shown):  # a language model sees approved captions under any run
        plan.unknowing_runs = {UNTRAINED, *recorded} - knowing
    plan.runs_to_remove = sorted(knowing & {folder.name for folder in folders})
    plan.rebuildable_runs = [run_id for run_id, snapshot in recorded.items() if snapshot]


def _may_have_learned(training_set: Snapshot | None, plan: Plan) -> bool:
    if not training_set:
        return True
    with training_set.connect() as db:
        learned = db.sql("SELECT source, playlist_id FROM dataset WHERE split = 'train'").fetchall()
    return not plan.changed_playlists.isdisjoint(learned)


def _runs_that_quote(folders: list[Path], plan: Plan) -> Iterator[str]:
    long = [text.lower() for text in plan.own_texts if len(text) >= _SHORTEST_TEXT_SOUGHT]
    spellings = {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in long for escaped in (True, False)}
    for file in (file for folder in folders for file in folder.glob("*.json")):
        content = file.read_text(encoding="utf-8", errors="replace").lower()
        if any(text in content for text in spellings):
            yield file.parent.name


def remove_runs(store: Store, run_ids: list[str]) -> None:
    """Deletes these runs' folders, the pointers to them, and every model still being trained or compared."""
    with store.connect() as db:
        recorded = {run["run_id"] for run in records(db, "SELECT run_id FROM training_runs")}
    pointers = Pointers(store.layout.root)
    pointers.forget(run_ids)
    models = pointers.folder
    for folder in (*run_folders(models), *run_folders(models / "comparison"), *models.glob(IMPORTING)):
        if folder.name in run_ids or folder.name not in recorded:
            remove_run_folder(folder)
