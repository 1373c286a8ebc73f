"""Rows, coverage, freshness and failures per asset."""

from datetime import UTC, datetime
from typing import Any

import dagster as dg

from pipelines.coverage import ASSETS, coverage
from pipelines.home import Home
from pipelines.runner import failure_cause, open_instance

_RUNS_SEARCHED = 20
_STEP_OF_ASSET = {"previews": "audio", "audio_embeddings": "audio"}


def asset_status(home: Home) -> list[dict[str, Any]]:
    rows = []
    with home.store.connect() as db, open_instance(home) as instance:
        failures = _latest_failures(instance)
        for asset in ASSETS:
            covered = coverage(db, asset, home.encoders)
            event = instance.get_latest_materialization_event(dg.AssetKey(asset))
            succeeded = event.timestamp if event else 0
            failed, cause = failures.get(_STEP_OF_ASSET.get(asset, asset), (0, None))
            rows.append(
                {
                    "asset": asset,
                    "rows": covered.rows,
                    "coverage": covered.share,
                    "coverage_of": covered.of,
                    "materialized_at": datetime.fromtimestamp(int(succeeded), UTC) if event else None,
                    "failure": cause if failed > succeeded else None,
                }
            )
    return rows


def _latest_failures(instance: dg.DagsterInstance) -> dict[str, tuple[float, str]]:
    """The time and cause of the last failure of each step, or of a check on its asset."""
    failures = {}
    failed_runs = instance.get_runs(
        dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]), limit=_RUNS_SEARCHED
    )
    kinds = {dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.ASSET_CHECK_EVALUATION}
    for run in reversed(failed_runs):
        for entry in instance.all_logs(run.run_id, of_type=kinds):
            event = entry.get_dagster_event()
            if event.is_step_failure:
                failures[event.step_key or ""] = entry.timestamp, failure_cause(event.step_failure_data.error)
            elif not (check := event.asset_check_evaluation_data).passed:
                asset = check.asset_key.to_user_string()
                cause = f"{check.check_name}: {check.description}"
                failures[_STEP_OF_ASSET.get(asset, asset)] = entry.timestamp, cause
    return failures
