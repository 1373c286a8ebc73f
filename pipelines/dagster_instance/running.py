"""Runs a job in this process, and says plainly why it failed."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from linernotes.runtime.causes import INTERRUPTED, Explained, one_line, plain_cause

Metadata = dict[str, Any]


def run_job(job: dg.JobDefinition, instance: dg.DagsterInstance, **config: Any) -> dict[str, Metadata]:
    """Runs a job in this process, and returns the metadata of each asset that it materialised."""
    # Dagster's history keeps every event and stack trace. The terminal gets only the cause.
    run_config = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}, **config}
    result = job.execute_in_process(run_config, instance, raise_on_error=False)
    if not result.success:
        raise Explained(_cause(result))
    made = (data.materialization for data in _data(result, dg.DagsterEventType.ASSET_MATERIALIZATION))
    return {
        each.asset_key.path[-1]: {key: entry.value for key, entry in each.metadata.items()} for each in made
    }


def _data(result: dg.ExecuteInProcessResult, kind: dg.DagsterEventType) -> Iterator[Any]:
    return (event.event_specific_data for event in result.all_events if event.event_type == kind)


def _cause(result: dg.ExecuteInProcessResult) -> str:
    for check in _data(result, dg.DagsterEventType.ASSET_CHECK_EVALUATION):
        if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR:
            return f"Check {check.check_name} failed on {check.asset_key.path[-1]}: {check.description}"
    for kind in (dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.RESOURCE_INIT_FAILURE):
        for failure in _data(result, kind):
            if ours := getattr(failure, "user_failure_data", None):
                return ours.description
            error = failure.error
            if "Interrupt" not in error.cls_name:
                message = one_line((error.cause or error).message)
                return plain_cause(OSError(message)) or message
    return INTERRUPTED
