"""Trains a stored model again, from its own training set, if today's code cannot run it."""

import json
import logging

from linernotes.features.dataset.training_set import read_training_set
from linernotes.models.captioners.interface import Recipe
from linernotes.models.runs.pointers import Pointers
from linernotes.models.runs.promotion import POINTERS_LOCK
from linernotes.models.runs.registry import Run, train_if_new, training_snapshot
from linernotes.settings.dataset import DatasetOptions
from linernotes.settings.models import ModelOptions, TrainingOptions
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store

log = logging.getLogger("linernotes")


def runnable(store: Store, run: Run) -> Run | None:
    """The current run, or its successor, or None if it needs one and none can be trained.

    A pin moves to the successor. Otherwise the old run stays current, with its scores, until the next run.
    """
    if Recipe.read(run.folder).is_runnable:
        return run
    if not (run.training_set_id and training_snapshot(store, run) and store.is_writable):
        cause = "its training set is not here" if store.is_writable else "the home is read-only"
        log.warning("This release cannot run model %s, and %s: the built-in writer stands in", run.id, cause)
        return None
    with store.connect() as db:
        settings = json.loads(
            scalar(db, "SELECT settings FROM stored.training_runs WHERE run_id = ?", run.id)
        )
    with store.lock(POINTERS_LOCK):
        successor, _ = train_if_new(
            store,
            read_training_set(store, run.training_set_id),
            DatasetOptions.model_validate(settings["dataset"]),
            ModelOptions(name=run.model),
            TrainingOptions(),
            is_only_trainer=False,
        )
        if (pointers := Pointers(store.layout.root)).pinned == run.id:
            pointers.pin(successor.id)
    log.warning(
        "This release cannot run model %s, so it was trained again on its own set: %s", run.id, successor.id
    )
    return successor
