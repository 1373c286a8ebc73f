"""The job that compares the models. It takes hours, so it is no asset, and `run` leaves it be."""

import dagster as dg

from linernotes.pipelines.asset_state.names import ON_REQUEST_TAG, Names
from linernotes.pipelines.defs.reporting.assets import report_on
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.defs.steps import explaining, filling


def compare_job(names: Names, resource: HomeResource) -> dg.JobDefinition:
    key = names.resource("home")

    @dg.op(name=names.of("train_on_folds"), pool=names.of("training"), required_resource_keys={key})
    def train_on_folds(context: dg.OpExecutionContext) -> list[str]:
        """Trains each model on each fold, and captions its test playlists. It resumes if it was killed."""
        from linernotes.models.comparison.runs import run_folds

        home = getattr(context.resources, key)
        with explaining(context, home), filling(here := home.open(), "comparison"):
            here.check_encoders()
            return run_folds(here.store, here.encoders, here.settings, home.services().chat)

    @dg.op(name=names.of("score_folds"), required_resource_keys={key})
    def score_folds(context: dg.OpExecutionContext, run_ids: list[str]) -> None:
        """Scores each model's pooled predictions, and tests them against PlayNTell's."""
        from linernotes.models.comparison.scores import score_comparison

        home = getattr(context.resources, key)
        with explaining(context, home), filling(here := home.open(), "comparison"):
            settings = here.settings
            score_comparison(here.store, run_ids, settings.scoring, settings.training.device)

    @dg.op(
        name=names.of("report_comparison"), ins={"scored": dg.In(dg.Nothing)}, required_resource_keys={key}
    )
    def report_comparison(context: dg.OpExecutionContext) -> None:
        """Writes the report, with the comparison's tables."""
        home = getattr(context.resources, key)
        with explaining(context, home), filling(here := home.open(), "report"):
            context.add_output_metadata({"path": str(report_on(here, context.instance, names))})

    @dg.job(
        name=names.of("compare"),
        tags=names.tags | {ON_REQUEST_TAG: "true"},
        executor_def=dg.in_process_executor,
        # The run ids stay in memory, and do not reach the I/O manager of a project that we have joined.
        resource_defs={"io_manager": dg.mem_io_manager, key: resource},
    )
    def compare() -> None:
        """Trains the models under [comparison] on the same folds of the stored features, and scores them."""
        report_comparison(score_folds(train_on_folds()))

    return compare
