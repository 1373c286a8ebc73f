"""The model, its captions and its scores."""

import dagster as dg

from linernotes.features.dataset.training_set import pin_training_set
from linernotes.models.runs.predicting import predict_test_set, suggest_captions
from linernotes.models.runs.registry import current_run, train_if_new
from linernotes.models.runs.scoring import score_run
from linernotes.pipelines.defs.catalogue.assets import dataset
from linernotes.pipelines.defs.features.assets import tag_embeddings
from linernotes.pipelines.defs.metadata import materialized
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.warehouse.queries import records


@dg.asset(deps=[dataset, "audio_embeddings", tag_embeddings], group_name="captioning", kinds={"deltalake"})
def training_set(home: HomeResource) -> dg.MaterializeResult:
    """The table and encoder versions from which today's training and validation examples are read."""
    with home.working_on("training_set") as here:
        pinned = pin_training_set(here.store, here.encoders)
        sizes = {"train": pinned.n_train, "validation": pinned.n_validation}
        return materialized(here, "training_set", training_set_id=pinned.id, **sizes)


@dg.asset(deps=[training_set], group_name="captioning", kinds={"pytorch"}, pool="training")
def captioner(home: HomeResource) -> dg.MaterializeResult:
    """The trained model. It trains only for new examples or settings, and resumes if it was killed."""
    with home.working_on("captioner") as here:
        pinned = pin_training_set(here.store, here.encoders)
        trained = train_if_new(
            here.store, pinned, here.settings.dataset, here.settings.model, here.settings.training
        )
        with here.store.connect() as db:
            [summary] = records(
                db,
                """SELECT run_id, best_epoch, epochs, stopped_by, validation_cider
                FROM training_runs WHERE run_id = ?""",
                current_run(here.store).id,
            )
        return materialized(here, "captioner", trained=trained, **summary)


@dg.asset(deps=[captioner], group_name="captioning", kinds={"deltalake", "pytorch"})
def predictions(home: HomeResource) -> dg.MaterializeResult:
    """The model's captions for the test playlists, beside the editors' own."""
    with home.working_on("predictions") as here:
        new = predict_test_set(here.store, current_run(here.store), here.settings.training.device)
        return materialized(here, "predictions", new_captions=new)


@dg.asset(deps=[captioner], group_name="captioning", kinds={"deltalake", "pytorch"})
def suggested_captions(home: HomeResource) -> dg.MaterializeResult:
    """The model's captions for the playlists that have no description."""
    with home.working_on("suggested_captions") as here:
        new = suggest_captions(here.store, current_run(here.store), here.settings.training.device)
        return materialized(here, "suggested_captions", new_captions=new)


@dg.asset(deps=[predictions], group_name="captioning", kinds={"deltalake"})
def scores(home: HomeResource) -> dg.MaterializeResult:
    """Every metric of the predictions, with confidence intervals: whole, by title and by description."""
    with home.working_on("scores") as here:
        run = current_run(here.store)
        scored = score_run(here.store, run, here.settings.scoring, here.settings.training.device)
        with here.store.connect() as db:
            headline = db.execute(
                """SELECT test_set || '_' || metric, round(value, 1) FROM scores
                WHERE run_id = ? AND part = 'full' AND metric IN ('bleu4', 'rouge_l', 'cider') ORDER BY 1""",
                [run.id],
            ).fetchall()
        return materialized(here, "scores", scored=scored, **dict(headline))
