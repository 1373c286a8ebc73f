"""What Dagster's history says about failures."""

from dataclasses import dataclass
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError

IMPORT_JOB, AUDIT_JOB = "cli_import", "cli_audit"
_JOBS_ON_REQUEST = (IMPORT_JOB, AUDIT_JOB, "compare")  # whoever started one has seen it fail
_RUNS_SEARCHED = 20
# Where a failure of a scheduled run as a whole, such as a kill, is shown.
_ASSET_OF_JOB = {"refresh": "playlists", "retrain": "captioner"}
_ASSETS_OF_STEP = {"audio": ("previews", "audio_embeddings")}


@dataclass(frozen=True)
class Failure:
    run_id: str
    step: str
    timestamp: float
    cause: str


def failure_cause(error: Any) -> str:
    """One line from a failed step's error, which Dagster has wrapped in its own."""
    while error.cause and (error.cls_name or "").startswith("Dagster"):
        error = error.cause
    message = " ".join(error.message.split())
    return message.partition(": ")[2] if error.cls_name == LinernotesError.__name__ else message


def stops_the_run(check: dg.AssetCheckEvaluation) -> bool:
    return not check.passed and check.severity == dg.AssetCheckSeverity.ERROR


def last_materialized(instance: dg.DagsterInstance, asset: str) -> float | None:
    event = instance.get_latest_materialization_event(dg.AssetKey(asset))
    return event.timestamp if event else None


def standing_failures(instance: dg.DagsterInstance) -> dict[str, Failure]:
    """Per asset, a failure of it or of its checks that no success has followed. A refused file is none."""
    failures: dict[str, Failure] = {}
    runs = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]), limit=_RUNS_SEARCHED)
    kinds = {
        dg.DagsterEventType.STEP_FAILURE,
        dg.DagsterEventType.ASSET_CHECK_EVALUATION,
        dg.DagsterEventType.RUN_FAILURE,
    }
    for run in (run for run in reversed(runs) if run.job_name not in _JOBS_ON_REQUEST):
        for entry in instance.all_logs(run.run_id, of_type=kinds):
            event = entry.get_dagster_event()
            step = event.step_key or ""
            if event.is_step_failure:
                error = event.step_failure_data.error
                if (
                    error and error.cls_name != "DagsterAssetCheckFailedError"
                ):  # the check's event names the rows
                    failure = Failure(run.run_id, step, entry.timestamp, failure_cause(error))
                    failures |= dict.fromkeys(_ASSETS_OF_STEP.get(step, [step]), failure)
            elif event.is_job_failure:
                if run.job_name in _ASSET_OF_JOB and all(
                    each.run_id != run.run_id for each in failures.values()
                ):
                    cause = f"The {run.job_name} run failed: {event.message}"
                    failures[_ASSET_OF_JOB[run.job_name]] = Failure(run.run_id, step, entry.timestamp, cause)
            elif stops_the_run(check := event.asset_check_evaluation_data):
                cause = f"{check.check_name}: {check.description}"
                failures[check.asset_key.to_user_string()] = Failure(run.run_id, step, entry.timestamp, cause)
    return {
        asset: failure
        for asset, failure in failures.items()
        if failure.timestamp > (last_materialized(instance, asset) or 0)
    }
