"""What a purge means for the trained models."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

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


def runs_that_know(store: Store, plan: Plan) -> set[str]:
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
    for file in _models(store).glob("*/*.json"):
        content = file.read_text(encoding="utf-8", errors="replace").lower()
        if any(text in content for text in spellings):
            knowing.add(file.parent.name)
    return knowing


def with_a_model(store: Store, run_ids: set[str]) -> list[str]:
    return sorted(run_id for run_id in run_ids if (_models(store) / run_id).exists())


def remove_runs(store: Store, run_ids: list[str]) -> None:
    """Deletes these runs' folders, the pointers to them, and every model still being trained or compared."""
    with store.connect() as db:
        recorded = {run["run_id"] for run in records(db, "SELECT run_id FROM training_runs")}
    for path in sorted(_models(store).glob("*"), key=Path.is_dir):
        if path.is_file() and any(run_id.encode() in path.read_bytes() for run_id in run_ids):
            path.unlink()
        elif path.is_dir() and (path.name in run_ids or path.name not in recorded):
            shutil.rmtree(path)


def _models(store: Store) -> Path:
    return store.layout.root / "models"
