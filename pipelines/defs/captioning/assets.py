"""The model, its captions and its scores."""

import logging
from typing import Any

import dagster as dg

from linernotes.features.dataset.stored import update_dataset
from linernotes.features.dataset.training_set import TooFewPlaylists, pin_training_set, require_every_split
from linernotes.models.runs.predicting import predict_test_set, suggest_captions
from linernotes.models.runs.promotion import drop_lost_pointers, promote
from linernotes.models.runs.registry import current_run, train_if_new
from linernotes.models.runs.scoring import score_run
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.asset_state.changes import setting
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.defs.steps import step
from linernotes.warehouse.queries import records

log = logging.getLogger("linernotes")


@dg.asset(deps=["dataset", "audio_embeddings", "tag_embeddings", "playlist_profiles", setting("dataset")])
@step()
def training_set(home: HomeResource) -> dg.MaterializeResult:
    """The table and encoder versions from which today's training and validation examples are read."""
    home.open().check_encoders()
    if reason := _why_no_training(home):
        return dg.MaterializeResult(metadata={"skipped": reason})
    pinned = pin_training_set(home.store, home.open().encoders, home.settings.dataset)
    sizes = {"train": pinned.n_train, "validation": pinned.n_validation}
    return dg.MaterializeResult(
        metadata={"training_set_id": pinned.id, **sizes}, data_version=dg.DataVersion(pinned.id)
    )


@dg.asset(deps=["training_set", setting("model"), setting("training")], kinds={"pytorch"}, pool="training")
@step()
def captioner(home: HomeResource) -> dg.MaterializeResult:
    """The trained model. It trains only for new examples or settings, and resumes if it was killed."""
    here, settings = home.open(), home.settings
    here.check_encoders()
    if reason := _why_no_training(home):
        drop_lost_pointers(here.store)
        log.warning("No model is trained or scored, but captions are still suggested. %s", reason)
        return dg.MaterializeResult(metadata={"skipped": reason})
    pinned = pin_training_set(here.store, here.encoders, settings.dataset)
    run, trained = train_if_new(here.store, pinned, settings.dataset, settings.model, settings.training)
    held_back = {}
    if reason := promote(here.store, run, settings.training.device):
        log.warning("%s", reason)
        held_back = {"held_back": run.id, "because": reason}
    with here.store.connect() as db:
        query = """SELECT run_id, best_epoch, epochs, stopped_by, validation_cider
            FROM training_runs WHERE run_id = ?"""
        [summary] = records(db, query, current_run(here.store).id)
    return dg.MaterializeResult(metadata={"trained": trained, **summary, **held_back})


@dg.asset(deps=["captioner", "dataset", "playlist_profiles", setting("llm")])
@step()
def predictions(home: HomeResource) -> dg.MaterializeResult:
    """The model's captions for the test playlists, beside the editors' own."""
    if reason := _why_no_training(home):
        return dg.MaterializeResult(metadata={"skipped": reason})
    return dg.MaterializeResult(
        metadata={"new_captions": predict_test_set(Writer.of_run(home.open()), home.services().chat)}
    )


@dg.asset(
    deps=["captioner", "playlists", "dataset", "playlist_profiles", setting("llm"), setting("captions")]
)
@step()
def suggested_captions(home: HomeResource) -> dg.MaterializeResult:
    """The model's captions for the playlists that have no description."""
    return dg.MaterializeResult(
        metadata={"new_captions": suggest_captions(Writer.of(home.open()), home.services().chat)}
    )


@dg.asset(deps=["predictions", setting("scoring")])
@step()
def scores(home: HomeResource) -> dg.MaterializeResult:
    """Every metric of the predictions, with confidence intervals: whole, by title and by description."""
    if reason := _why_no_training(home):
        return dg.MaterializeResult(metadata={"skipped": reason})
    here, run = home.open(), current_run(home.store)
    details: dict[str, Any] = {
        "scored": score_run(here.store, run, here.settings.scoring.for_runs(), here.settings.training.device),
        "model": run.model,
        "run_id": run.id,
    }
    with here.store.connect() as db:
        query = """FROM scores WHERE run_id = ? AND part = 'full'
            AND metric IN ('bleu4', 'rouge_l', 'cider', 'unsupported')
            ORDER BY test_set, metric"""
        for row in records(db, query, run.id):
            name = f"{row['test_set']}_{row['metric']}"
            details |= {f"{row['test_set']}_playlists": row["n_playlists"], name: round(row["value"], 1)}
            details[f"{name}_of_the_rule"] = round(row["rule_value"], 1)
            if row["low"] is not None:
                details[f"{name}_95%_interval"] = f"{row['low']:.1f} to {row['high']:.1f}"
    return dg.MaterializeResult(metadata=details)


def _why_no_training(home: HomeResource) -> str | None:
    try:
        with home.store.connect(update_dataset(home.store, home.settings.dataset)) as db:
            require_every_split(db)
    except TooFewPlaylists as reason:
        return str(reason)
    return None
