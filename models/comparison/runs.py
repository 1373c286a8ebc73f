"""Trains each model on each fold and stores its test captions. What is stored is not done again."""

import json
import logging
import shutil
from dataclasses import astuple, dataclass

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.stored import update_dataset
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.interface import CaptionModel, NothingToRead
from linernotes.models.captioners.language_model.model import Chat, LanguageModel
from linernotes.models.captioners.publishing import Publisher
from linernotes.models.comparison.folds import Fold, deal_folds
from linernotes.models.runs.caption_issues import fact_check_of
from linernotes.models.runs.registry import model_code
from linernotes.models.runs.scoring import is_about_artist
from linernotes.models.scoring.scores import Novelty
from linernotes.models.training.fitting import train
from linernotes.runtime.digest import digest
from linernotes.settings.file import Settings
from linernotes.settings.models import (
    OPEN_TO_MODEL,
    ComparisonOptions,
    ModelOptions,
    TrainingOptions,
    run_settings,
)
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import COMPARISON_PREDICTIONS, COMPARISON_RUNS

log = logging.getLogger("linernotes")


@dataclass(frozen=True)
class _Plan:
    fold: Fold
    encoders: EncoderVersions
    model: ModelOptions
    training: TrainingOptions
    language_model: str

    @property
    def run_id(self) -> str:
        settings, code = run_settings(self.model, self.training, whole=False), model_code(self.model.name)
        return digest(self.fold.digest, astuple(self.encoders), settings, code, self.language_model)


def run_folds(store: Store, encoders: EncoderVersions, settings: Settings, chat: Chat) -> list[str]:
    """Trains and tests each model on each fold, unless that is stored. Returns the runs' ids."""
    options = settings.comparison
    with store.connect(update_dataset(store, settings.dataset)) as db:
        folds = deal_folds(db, encoders, settings.dataset.seed, options.folds)[: options.tested_folds or None]
        check = fact_check_of(db)
        done = set(scalar(db, "SELECT coalesce(list(run_id), []) FROM comparison_runs"))
    run_ids = []
    for name in dict.fromkeys(options.models):
        named, budgeted = _settings_of(name, settings.model, settings.training, options)
        try:
            for fold in folds[: options.ablation_folds or None] if named.kind.ablation else folds:
                plan = _Plan(fold, encoders, named, budgeted, settings.llm.model if name == "llm" else "")
                if plan.run_id not in done:
                    log.info("%s, fold %d", name, fold.number)
                    _run(store, plan, check, chat)
                else:
                    _check_again(store, plan, check)
                run_ids.append(plan.run_id)
        except NothingToRead as reason:
            log.warning("%s. It is left out.", reason)
    if not run_ids:
        raise LinernotesError("None of the `models` under [comparison] has anything to read in this home")
    return run_ids


def _settings_of(
    name: str, model: ModelOptions, training: TrainingOptions, options: ComparisonOptions
) -> tuple[ModelOptions, TrainingOptions]:
    """One model's settings in a comparison. Only the home's own model keeps what was tuned for it."""
    own = name == model.name
    named = model.model_copy(
        update={"name": name, "decoder": options.decoder or (model.decoder if own else "")}
    )
    untuned = {} if own else dict.fromkeys(OPEN_TO_MODEL, 0)
    budgeted = training.model_copy(update={"max_minutes": options.max_minutes, **untuned})
    return named.resolved(), budgeted.resolved(named.kind)


def _run(store: Store, plan: _Plan, check: FactCheck, chat: Chat) -> None:
    fold, folder = plan.fold, store.layout.root / "models" / "comparison" / plan.run_id
    examples, validation = ([member.example for member in split] for split in (fold.train, fold.validation))
    result = train(folder, (examples, validation), plan.encoders, plan.model, plan.training)
    model = CaptionModel.load(folder, plan.training.device)
    if plan.language_model and isinstance(model, Composer):
        model = LanguageModel(model, chat)
    publisher = Publisher(model, plan.encoders)
    written = publisher.as_written([member.example.inputs for member in fold.test])
    publisher.warn()
    captions = [Caption(each.title, each.description) for each in written]
    novelty = Novelty(example.caption for example in examples)
    shared = {"run_id": plan.run_id, "model": plan.model.name, "fold": fold.number}
    predictions = (
        shared
        | {
            "source": member.source,
            "playlist_id": member.playlist_id,
            "test_set": member.test_set,
            "about_artist": is_about_artist(member.example.masked_caption),
            "prediction": str(caption),
            "reference": str(member.example.caption),
            "novel_parts": novelty.parts_of(caption),
            "unsupported": not check.passes(caption, member.example.inputs.profile),
        }
        for member, caption in zip(fold.test, captions, strict=True)
    )
    store.replace(COMPARISON_PREDICTIONS, COMPARISON_PREDICTIONS.rows(predictions), plan.run_id)
    settings = json.dumps(run_settings(plan.model, plan.training))
    run = {"settings": settings, "n_train": len(examples), "decoder": plan.model.decoder or None}
    store.append(COMPARISON_RUNS, COMPARISON_RUNS.rows([shared | result.summary() | run]))
    shutil.rmtree(folder)  # a fold's weights are hundreds of megabytes, and of no further use


def _check_again(store: Store, plan: _Plan, check: FactCheck) -> None:
    """Fact-checks a run's stored predictions again, since the check can change while the model does not."""
    profiles = {(each.source, each.playlist_id): each.example.inputs.profile for each in plan.fold.test}
    with store.connect() as db:
        rows = records(db, "FROM stored.comparison_predictions WHERE run_id = ?", plan.run_id)
    checked = []
    for row in rows:
        passes = check.passes(Caption.parse(row["prediction"]), profiles[row["source"], row["playlist_id"]])
        checked.append(row | {"unsupported": not passes})
    if checked != rows:
        store.replace(COMPARISON_PREDICTIONS, COMPARISON_PREDICTIONS.rows(checked), plan.run_id)
