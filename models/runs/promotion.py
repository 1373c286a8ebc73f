"""Decides which run is current: the newest, unless another is pinned or clearly better."""

import logging
from statistics import fmean

import numpy as np

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import model_inputs
from linernotes.features.dataset.training_set import Example, list_dataset
from linernotes.home import Home
from linernotes.models.captioners.interface import CaptionModel, Recipe
from linernotes.models.captioners.stored_files import DamagedModel, require_whole
from linernotes.models.runs.pointers import CURRENT, PINNED, Pointers
from linernotes.models.runs.registry import Run, read_run, unseen_by
from linernotes.models.scoring.statistics import paired_t_test
from linernotes.models.training.validation import cider_of_each
from linernotes.warehouse.store import Store

log = logging.getLogger("linernotes")

POINTERS_LOCK = "current-model"
_SIGNIFICANT = 0.05
_SMALLEST_LOSS = 0.05  # as a share of the current model's CIDEr
_NOISE_POINTS = 10


def promote(store: Store, run: Run, device: str) -> str | None:
    """Makes the run current, or returns why it does not."""
    pointers = Pointers(store.layout.root)
    drop_lost_pointers(store)
    with store.lock(POINTERS_LOCK):
        current, known = read_run(store, pointers.current), pointers.held_back
        if not current or current.id == run.id:
            reason = None
        elif pointers.pinned:
            require_whole(current.folder)
            reason = f"Run {run.id} is not used, since {current.id} is pinned: `linernotes model use --unpin`"
        elif known and known.run_id == run.id:
            reason = known.reason
        else:
            reason = _why_worse(store, run, current, device)
        if reason:
            pointers.hold_back(run.id, reason)
        else:
            pointers.make_current(run.id)
    return reason


def drop_lost_pointers(store: Store) -> None:
    """Removes the pointers that name no model."""
    pointers = Pointers(store.layout.root)
    with store.lock(POINTERS_LOCK):
        for name in (PINNED, CURRENT):
            if (run_id := pointers.read(name)) and not read_run(store, run_id):
                log.warning("The %s model (%s) is gone, so it is no longer %s", name, run_id, name)
                (pointers.folder / name).unlink()


def pin(home: Home, run: Run) -> None:
    if run.needs_naming and run.model != home.settings.model.name:
        raise LinernotesError(f'Run {run.id} works only with `name = "{run.model}"` under [model]')
    require_whole(run.folder)
    with home.store.lock(POINTERS_LOCK):
        Pointers(home.path).pin(run.id)


def unpin(home: Home) -> None:
    with home.store.lock(POINTERS_LOCK):
        Pointers(home.path).unpin()


def is_clearly_worse(new: list[float], old: list[float]) -> bool:
    """Whether the new per-playlist CIDEr is significantly below the old, or has fallen by half."""
    loss = fmean(old) - fmean(new)
    if loss > max(fmean(old) / 2, _NOISE_POINTS):
        return True
    p_value = paired_t_test(np.array(new), np.array(old))
    return loss > _SMALLEST_LOSS * fmean(old) and p_value is not None and p_value < _SIGNIFICANT


def _why_worse(store: Store, run: Run, current: Run, device: str) -> str | None:
    """Why the run should not replace the current one, or None.

    Both caption today's validation playlists, since their recorded scores may be of different ones. A model
    of another kind or encoder is the user's choice, and is not compared.
    """
    if current.model != run.model:
        return None
    try:
        recipe = Recipe.read(current.folder)
        if not recipe.is_runnable or recipe.other_encoder(run.encoders):
            return None
        old = _validate(store, current, current, device)
    except DamagedModel as damage:
        log.warning("Run %s is damaged (%s), so %s takes its place", current.id, damage.fault, run.id)
        return None
    if not old or not is_clearly_worse(new := _validate(store, run, current, device), old):
        return None
    return (
        f"Run {run.id} is clearly worse than {current.id}, which stays current: CIDEr {fmean(new):.1f} "
        f"against {fmean(old):.1f} on {len(old)} validation playlists. "
        f"To use it all the same: `linernotes model use {run.id}`"
    )


def _validate(store: Store, run: Run, older: Run, device: str) -> list[float]:
    with store.connect() as db:
        listed = unseen_by(store, older, list_dataset(db, run.encoders, "split = 'validation'"))
        if not listed.num_rows:
            return []
        inputs = model_inputs(db, listed, run.encoders, run.modalities)
    rows = listed.select(["caption", "masked_caption", "owner"]).to_pylist()
    return cider_of_each(CaptionModel.load(run.folder, device), list(map(Example.of, rows, inputs)))
