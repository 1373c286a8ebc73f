"""The job that looks for damage."""

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.models.runs.integrity import damaged_models
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.defs.steps import explaining
from linernotes.warehouse.maintenance import maintain

_KEEP_DAYS = 7


def upkeep_job(names: Names) -> dg.JobDefinition:
    @dg.op(name=names.of("verify_home"), required_resource_keys={names.resource("home")})
    def verify_home(context: dg.OpExecutionContext) -> None:
        home = getattr(context.resources, names.resource("home"))
        with explaining(context, home, ["playlists"]):
            outcomes = maintain(home.store, _KEEP_DAYS, tidy=home.settings.refresh.upkeep_tidies)
            problems = [problem for outcome in outcomes for problem in outcome.problems]
            if problems := [*problems, *damaged_models(home.open().path)]:
                raise LinernotesError("; ".join(problems))

    @dg.job(name=names.of("upkeep"), tags=names.tags, executor_def=dg.in_process_executor)
    def upkeep() -> None:
        """Verifies the tables and models. With `upkeep_tidies` under [refresh], it also tidies."""
        verify_home()

    return upkeep
