"""The job that compares the models. It takes hours, so it is no asset, and `run` leaves it be."""

import dagster as dg

from linernotes.pipelines.defs.resources import HomeResource


@dg.op(pool="training")
def train_on_folds(home: HomeResource) -> list[str]:
    """Trains each model on each fold, and captions its test playlists. It resumes if it was killed."""
    from linernotes.models.comparison.runs import run_folds

    with home.working_on("comparison") as here:
        settings = here.settings
        return run_folds(
            here.store,
            here.encoders,
            settings.dataset.seed,
            settings.model,
            settings.training,
            settings.comparison,
        )


@dg.op
def score_folds(home: HomeResource, run_ids: list[str]) -> None:
    """Scores each model's pooled predictions, and tests them against PlayNTell's."""
    from linernotes.models.comparison.scores import score_comparison

    with home.working_on("comparison") as here:
        score_comparison(here.store, run_ids, here.settings.scoring, here.settings.training.device)


@dg.op(ins={"scored": dg.In(dg.Nothing)})
def report_comparison(context: dg.OpExecutionContext, home: HomeResource) -> None:
    """Writes the report, with the comparison's tables."""
    from linernotes.pipelines.report.page import write_report

    with home.working_on("report") as here:
        context.add_output_metadata({"path": str(write_report(here, context.instance))})


@dg.job
def compare() -> None:
    """Trains the models under [comparison] on the same folds of the stored features, and scores them."""
    report_comparison(score_folds(train_on_folds()))
