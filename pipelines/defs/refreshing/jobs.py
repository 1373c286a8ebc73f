"""The jobs that keep a home fresh and sound."""

from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.models.runs.integrity import damaged_models
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.asset_state.failures import FAILS_AS_TAG
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.defs.steps import explaining
from linernotes.warehouse.maintenance import maintain

REFRESHED = ASSET_NAMES[: ASSET_NAMES.index("training_set")]
_KEEP_DAYS = 7


def own_job(
    name: str, selection: dg.AssetSelection, names: Names, tags: dict[str, str], description: str
) -> Any:
    """A job of our assets that runs in one process, since a process per step takes seconds to start."""
    return dg.define_asset_job(
        names.of(name),
        selection,
        description=description,
        tags=names.tags | tags,
        executor_def=dg.in_process_executor,
    )


def refresh_job(names: Names) -> Any:
    selection = dg.AssetSelection.assets(*map(names.key, REFRESHED))
    return own_job(
        "refresh", selection, names, {FAILS_AS_TAG: "playlists"}, "Fetches playlists, audio and tags."
    )


def retrain_job(names: Names) -> Any:
    """The job for every asset after `playlists`, since an import may have followed the last refresh."""
    selection = dg.AssetSelection.assets(*(names.key(each) for each in ASSET_NAMES if each != "playlists"))
    description = "Fills in what the stored playlists lack, then trains, captions, scores and audits."
    return own_job("retrain", selection, names, {FAILS_AS_TAG: "captioner"}, description)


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
