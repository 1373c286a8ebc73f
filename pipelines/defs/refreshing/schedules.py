"""The jobs that keep a home fresh, when they run, and the sensor that watches them."""

from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.home import Home
from linernotes.models.runs.registry import share_changed
from linernotes.pipelines.operations.alerts import post_new_problems
from linernotes.pipelines.operations.instance import IN_PROGRESS, fail_killed_runs
from linernotes.settings.refresh import RefreshOptions

MODEL_GROUPS = ("captioning", "audit", "reporting")
_MODEL_ASSETS = dg.AssetSelection.groups(*MODEL_GROUPS)
REFRESH = dg.define_asset_job(
    "refresh", dg.AssetSelection.all() - _MODEL_ASSETS, description="Fetches playlists, audio and tags."
)
RETRAIN = dg.define_asset_job("retrain", _MODEL_ASSETS, description="Trains, captions, scores and audits.")


def schedules(home: Path, options: RefreshOptions) -> list[dg.ScheduleDefinition]:
    status = dg.DefaultScheduleStatus.RUNNING if options.scheduled else dg.DefaultScheduleStatus.STOPPED
    shared: dict[str, Any] = {"default_status": status, "execution_timezone": "UTC"}

    @dg.schedule(job=REFRESH, cron_schedule=options.cron, **shared)
    def refresh_playlists(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Refreshes, unless the last refresh is still going."""
        return _skip_if_busy(context, REFRESH.name) or dg.RunRequest()

    @dg.schedule(job=RETRAIN, cron_schedule=options.retrain_cron, **shared)
    def retrain_when_changed(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Trains if enough has changed. If not, the present model captions what is new."""
        here = Home(home)
        if busy := _skip_if_busy(context, RETRAIN.name) or _skip_if_busy(context, REFRESH.name):
            return busy
        changed = share_changed(here.store, here.encoders)
        if changed is None:
            return dg.SkipReason("There are too few described playlists to train on.")
        tags = {"linernotes/share_changed": f"{changed:.2f}"}
        if changed >= here.settings.refresh.retrain_after_change:
            return dg.RunRequest(tags=tags)
        return dg.RunRequest(
            asset_selection=[dg.AssetKey("suggested_captions"), dg.AssetKey("report")], tags=tags
        )

    return [refresh_playlists, retrain_when_changed]


def watchdog(home: Path) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING)
    def watch_refreshes(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Marks killed runs as failed, and posts failed or overdue refreshes to the webhook."""
        here = Home(home)
        fail_killed_runs(here, context.instance)
        return dg.SkipReason(f"Posted {post_new_problems(here, context.instance)} alerts.")

    return watch_refreshes


def _skip_if_busy(context: dg.ScheduleEvaluationContext, job: str) -> dg.SkipReason | None:
    unfinished = [dg.DagsterRunStatus.QUEUED, *IN_PROGRESS]
    if context.instance.get_runs(dg.RunsFilter(job_name=job, statuses=unfinished), limit=1):
        return dg.SkipReason(f"The last {job} has not finished.")
    return None
