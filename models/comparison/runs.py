"""Trains each model on each fold and stores its test captions. What is stored is not done again."""

import json
import logging
import shutil
from dataclasses import astuple, dataclass

import regex

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.training_set import Example
from linernotes.models.captioners.interface import Captioner, NothingToRead
from linernotes.models.comparison.folds import Fold, deal_folds
from linernotes.models.scoring.scores import Novelty
from linernotes.models.training.loop import train
from linernotes.runtime.digest import digest
from linernotes.settings.file import Settings
from linernotes.settings.models import (
    OPEN_TO_MODEL,
    ComparisonOptions,
    ModelOptions,
    TrainingOptions,
    run_settings,
)
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import COMPARISON_PREDICTIONS, COMPARISON_RUNS

log = logging.getLogger("linernotes")

_ARTIST_TITLE = regex.compile(r"\bartist1\b|^this is\b", regex.I)


@dataclass(frozen=True)
class _Plan:
    fold: Fold
    encoders: EncoderVersions
    model: ModelOptions
    training: TrainingOptions

    @property
    def settings(self) -> dict[str, object]:
        return run_settings(self.model, self.training)

    @property
    def run_id(self) -> str:
        settings = run_settings(self.model, self.training, whole=False)
        return digest(self.fold.digest, astuple(self.encoders), settings)


def run_folds(store: Store, encoders: EncoderVersions, settings: Settings) -> list[str]:
    """Returns the ids of this comparison's runs."""
    options = settings.comparison
    with store.connect() as db:
        folds = deal_folds(db, encoders, settings.dataset.seed, options.folds)[: options.tested_folds or None]
        done = set(scalar(db, "SELECT coalesce(list(run_id), []) FROM comparison_runs"))
    run_ids = []
    for name in dict.fromkeys(options.models):
        named, budgeted = _settings_of(name, settings.model, settings.training, options)
        try:
            for fold in folds[: options.ablation_folds or None] if named.kind.ablation else folds:
                plan = _Plan(fold, encoders, named, budgeted)
                if plan.run_id not in done:
                    log.info("%s, fold %d", name, fold.number)
                    _run(store, plan)
                run_ids.append(plan.run_id)
        except NothingToRead as reason:
            log.warning("%s. It is left out.", reason)
    if not run_ids:
        raise LinernotesError("None of the `models` under [comparison] has anything to read in this home")
    return run_ids


def _settings_of(
    name: str, model: ModelOptions, training: TrainingOptions, options: ComparisonOptions
) -> tuple[ModelOptions, TrainingOptions]:
    """What was tuned for the home's own model would be unfair to the others, so they take their defaults."""
    own = name == model.name
    named = model.model_copy(
        update={"name": name, "decoder": options.decoder or (model.decoder if own else "")}
    )
    untuned = {} if own else dict.fromkeys(OPEN_TO_MODEL, 0)
    budgeted = training.model_copy(update={"max_minutes": options.max_minutes, **untuned})
    return named.resolved(), budgeted.resolved(named.kind)


def _run(store: Store, plan: _Plan) -> None:
    fold, folder = plan.fold, store.layout.root / "models" / "comparison" / plan.run_id
    examples, validation = ([member.example for member in split] for split in (fold.train, fold.validation))
    result = train(folder, (examples, validation), plan.encoders, plan.model, plan.training)
    captions = Captioner.load(folder, plan.training.device).caption(
        [member.example.inputs for member in fold.test], plan.encoders
    )
    novelty = Novelty(example.caption for example in examples)
    shared = {"run_id": plan.run_id, "model": plan.model.name, "fold": fold.number}
    predictions = (
        shared
        | {
            "source": member.source,
            "playlist_id": member.playlist_id,
            "test_set": member.test_set,
            "about_artist": is_about_artist(member.example),
            "prediction": str(caption),
            "reference": str(member.example.caption),
            "novel_parts": novelty.parts_of(caption),
        }
        for member, caption in zip(fold.test, captions, strict=True)
    )
    store.replace(COMPARISON_PREDICTIONS, COMPARISON_PREDICTIONS.rows(predictions), plan.run_id)
    run = shared | result.summary() | {"settings": json.dumps(plan.settings), "n_train": len(examples)}
    store.append(COMPARISON_RUNS, COMPARISON_RUNS.rows([run | {"decoder": plan.model.decoder or None}]))
    shutil.rmtree(folder)  # a fold's weights are hundreds of megabytes, and of no further use


def is_about_artist(example: Example) -> bool:
    return bool(_ARTIST_TITLE.search(example.masked_caption.title))
