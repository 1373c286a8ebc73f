"""Runs assets through Dagster in this process, recording the run in the home's history."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.defs.comparison.jobs import compare
from linernotes.pipelines.defs.graph import definitions
from linernotes.pipelines.defs.resources import AuditRequest
from linernotes.pipelines.operations.alerts import post_new_problems
from linernotes.pipelines.operations.coverage import ASSETS
from linernotes.pipelines.operations.failures import AUDIT_JOB, IMPORT_JOB, failure_cause, stops_the_run
from linernotes.pipelines.operations.instance import open_instance

Metadata = dict[str, Any]


def materialize(
    home: Home, assets: Sequence[str] = (), job: str = "cli_run", **playlists_config: Any
) -> dict[str, Metadata]:
    """These assets and all that they need, or the whole graph. Returns each asset's metadata."""
    for asset in assets:
        if asset not in ASSETS:
            hint = "".join(
                f" Did you mean {close}?" for close in difflib.get_close_matches(asset, ASSETS, n=1)
            )
            raise LinernotesError(f"There is no asset {asset!r}.{hint} The assets are {', '.join(ASSETS)}")
    selection = dg.AssetSelection.assets(*(assets or ASSETS)).upstream().required_multi_asset_neighbors()
    defined = definitions(home.path, dg.define_asset_job(job, selection))
    result = _execute(home, defined, job, ops={"playlists": {"config": playlists_config}})
    return {
        event.asset_key.to_user_string(): {
            key: entry.value
            for key, entry in event.step_materialization_data.materialization.metadata.items()
        }
        for event in result.get_asset_materialization_events()
        if event.asset_key
    }


def run_comparison(home: Home) -> None:
    materialize(home, ["dataset", "audio_embeddings", "tag_embeddings"])
    _execute(home, definitions(home.path), compare.name)


def run_audit(home: Home, request: AuditRequest) -> None:
    """On what is stored: nothing is fetched or trained."""
    job = dg.define_asset_job(
        AUDIT_JOB, dg.AssetSelection.groups("audit") | dg.AssetSelection.assets("report")
    )
    with home.store.lock("audit"):  # a second audit of the same name would swap this one's captions
        _execute(
            home,
            definitions(home.path, job),
            AUDIT_JOB,
            resources={"audit": {"config": request.model_dump()}},
        )


def _execute(home: Home, defined: dg.Definitions, job: str, **config: Any) -> dg.ExecuteInProcessResult:
    # Dagster's history keeps every event and stack trace. The terminal gets only the cause.
    run_config = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}, **config}
    with open_instance(home) as instance:
        result = defined.resolve_job_def(job).execute_in_process(run_config, instance, raise_on_error=False)
        post_new_problems(home, instance)
    if not result.success:
        raise LinernotesError(_cause(result))
    home.store.publish()  # the run has done so, but Dagster only logs a failure at its end
    return result


def _cause(result: dg.ExecuteInProcessResult) -> str:
    for check in result.get_asset_check_evaluations():
        if stops_the_run(check):
            return (
                f"Check {check.check_name} failed on {check.asset_key.to_user_string()}: {check.description}"
            )
    for event in result.get_step_failure_events():
        return failure_cause(event.step_failure_data.error)
    return "The run was interrupted. Run it again to go on from where it stopped"


def import_into(home: Home, source: str, encoder: str = "", **files: Sequence[Path]) -> Metadata:
    """`files` are named as in the `playlists` asset's configuration."""
    absolute = {kind: [str(path.absolute()) for path in paths] for kind, paths in files.items()}
    return materialize(home, ["playlists"], IMPORT_JOB, source=source, encoder=encoder, **absolute)[
        "playlists"
    ]


def summarise(results: Mapping[str, Metadata]) -> list[dict[str, Any]]:
    """A row per asset, in the graph's order."""
    rows = []
    for asset in filter(results.__contains__, ASSETS):
        details = dict(results[asset])
        row = {
            "asset": asset,
            "rows": details.pop("dagster/row_count", None),
            "coverage": details.pop("coverage", None),
        }
        details.pop("coverage_of", None)
        shown = (
            f"{key}={round(value, 1) if isinstance(value, float) else value}"
            for key, value in details.items()
        )
        rows.append(row | {"details": ", ".join(shown)})
    return rows
