"""The model, its captions and its scores."""

import logging
from typing import Any

from linernotes.features.dataset.stored import update_dataset
from linernotes.features.dataset.training_set import TooFewPlaylists, pin_training_set, require_every_split
from linernotes.models.runs.predicting import predict_test_set, suggest_captions
from linernotes.models.runs.promotion import drop_lost_pointers, promote
from linernotes.models.runs.registry import current_run, train_if_new
from linernotes.models.runs.scoring import score_run
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.defs.catalogue.assets import DATASET
from linernotes.pipelines.defs.features.assets import AUDIO_EMBEDDINGS, PLAYLIST_PROFILES, TAG_EMBEDDINGS
from linernotes.pipelines.defs.steps import Made, Work, makes
from linernotes.pipelines.operations.asset import Asset
from linernotes.pipelines.operations.contents import Rows, share
from linernotes.warehouse import tables
from linernotes.warehouse.queries import records

log = logging.getLogger("linernotes")

_OF_CURRENT_MODEL: dict[str, Any] = {"where": "run_id = getvariable('run')", "of": "the current model"}
_CAPTIONING_CODE = ["models.captioners", "models.runs.predicting"]

TRAINING_SET = Asset(
    "training_set",
    "The table and encoder versions from which today's training and validation examples are read.",
    deps=[DATASET, AUDIO_EMBEDDINGS, TAG_EMBEDDINGS, PLAYLIST_PROFILES],
    rows=Rows("training_sets", "training_set_id, n_train, n_validation, stored_at", of="every set so far"),
    tables=[tables.TRAINING_SETS],
)
CAPTIONER = Asset(
    "captioner",
    "The trained model. It trains only for new examples or settings, and resumes if it was killed.",
    deps=[TRAINING_SET],
    kinds=["pytorch"],
    rows=Rows("training_runs", "run_id, model, modalities, epochs, seconds", **_OF_CURRENT_MODEL),
    tables=[tables.TRAINING_RUNS, tables.TRAINING_EPOCHS],
)
PREDICTIONS = Asset(
    "predictions",
    "The model's captions for the test playlists, beside the editors' own.",
    deps=[CAPTIONER, DATASET, PLAYLIST_PROFILES],
    rows=Rows("predictions", "playlist_id, prediction, reference", **_OF_CURRENT_MODEL),
    tables=[tables.PREDICTIONS],
)
SUGGESTED_CAPTIONS = Asset(
    "suggested_captions",
    "The model's captions for the playlists that have no description.",
    deps=[CAPTIONER, DATASET, PLAYLIST_PROFILES],
    rows=Rows(
        "suggested_captions",
        "playlist_id, title, description, confidence, evidence",
        coverage=(
            share(
                "(source, playlist_id) IN (SELECT (source, playlist_id) FROM suggested_captions)",
                "dataset WHERE dropped_reason = 'no_description'",
            ),
            "undescribed playlists",
        ),
    ),
    tables=[tables.SUGGESTED_CAPTIONS],
)
SCORES = Asset(
    "scores",
    "Every metric of the predictions, with confidence intervals: whole, by title and by description.",
    deps=[PREDICTIONS],
    rows=Rows(
        "scores",
        "test_set, part, metric, value, low, high, rule_value, n_playlists",
        order="part != 'full', metric != 'cider', test_set, metric",
        **_OF_CURRENT_MODEL,
    ),
    tables=[tables.SCORES, tables.EDITOR_SCORES],
)


@makes(TRAINING_SET, code=["features.dataset"])
def training_set(work: Work) -> Made:
    work.home.check_encoders()
    if reason := _why_no_training(work):
        return Made({"skipped": reason})
    pinned = pin_training_set(work.home.store, work.home.encoders, work.home.settings.dataset)
    sizes = {"train": pinned.n_train, "validation": pinned.n_validation}
    return Made({"training_set_id": pinned.id, **sizes}, version=pinned.id)


@makes(CAPTIONER, code=["models.captioners", "models.training"], pool="training")
def captioner(work: Work) -> Made:
    home, settings = work.home, work.home.settings
    home.check_encoders()
    if reason := _why_no_training(work):
        drop_lost_pointers(home.store)
        log.warning("No model is trained or scored, but captions are still suggested. %s", reason)
        return Made({"skipped": reason})
    pinned = pin_training_set(home.store, home.encoders, settings.dataset)
    run, trained = train_if_new(home.store, pinned, settings.dataset, settings.model, settings.training)
    held_back = {}
    if reason := promote(home.store, run, settings.training.device):
        log.warning("%s", reason)
        held_back = {"held_back": run.id, "because": reason}
    with home.store.connect() as db:
        query = """SELECT run_id, best_epoch, epochs, stopped_by, validation_cider
            FROM training_runs WHERE run_id = ?"""
        [summary] = records(db, query, current_run(home.store).id)
    return Made({"trained": trained, **summary, **held_back})


@makes(PREDICTIONS, code=_CAPTIONING_CODE)
def predictions(work: Work) -> Made:
    if reason := _why_no_training(work):
        return Made({"skipped": reason})
    return Made({"new_captions": predict_test_set(Writer.of_run(work.home), work.services.chat)})


@makes(SUGGESTED_CAPTIONS, code=_CAPTIONING_CODE)
def suggested_captions(work: Work) -> Made:
    return Made({"new_captions": suggest_captions(Writer.of(work.home), work.services.chat)})


@makes(SCORES, code=["models.scoring", "models.runs.scoring"])
def scores(work: Work) -> Made:
    if reason := _why_no_training(work):
        return Made({"skipped": reason})
    home, run = work.home, current_run(work.home.store)
    details: dict[str, Any] = {
        "scored": score_run(home.store, run, home.settings.scoring.for_runs(), home.settings.training.device),
        "model": run.model,
        "run_id": run.id,
    }
    with home.store.connect() as db:
        query = """FROM scores WHERE run_id = ? AND part = 'full'
            AND metric IN ('bleu4', 'rouge_l', 'cider', 'unsupported')
            ORDER BY test_set, metric"""
        for row in records(db, query, run.id):
            name = f"{row['test_set']}_{row['metric']}"
            details |= {f"{row['test_set']}_playlists": row["n_playlists"], name: round(row["value"], 1)}
            details[f"{name}_of_the_rule"] = round(row["rule_value"], 1)
            if row["low"] is not None:
                details[f"{name}_95%_interval"] = f"{row['low']:.1f} to {row['high']:.1f}"
    return Made(details)


def _why_no_training(work: Work) -> str | None:
    try:
        with work.home.store.connect(update_dataset(work.home.store, work.home.settings.dataset)) as db:
            require_every_split(db)
    except TooFewPlaylists as reason:
        return str(reason)
    return None


STEPS = (training_set, captioner, predictions, suggested_captions, scores)
