"""When the jobs run."""

from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.models.runs.registry import share_changed
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.liveness import skip_if_busy
from linernotes.pipelines.defs.refreshing.jobs import REFRESHED
from linernotes.pipelines.defs.resources import open_checked
from linernotes.pipelines.health.alerts import posting_mistakes
from linernotes.settings.refresh import RefreshOptions
from linernotes.warehouse.queries import scalar


def schedules(
    home: Path, names: Names, options: RefreshOptions, refresh: Any, retrain: Any, upkeep: Any
) -> list[dg.ScheduleDefinition]:
    status = dg.DefaultScheduleStatus.RUNNING if options.scheduled else dg.DefaultScheduleStatus.STOPPED
    shared: dict[str, Any] = {"default_status": status, "execution_timezone": "UTC"}

    @dg.schedule(
        name=names.of("refresh_playlists"),
        description="Fetches playlists, audio and tags, unless the last refresh is still going.",
        job=refresh,
        cron_schedule=options.cron,
        **shared,
    )
    def refresh_playlists(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return skip_if_busy(context.instance, names, refresh.name) or dg.RunRequest()

    @dg.schedule(
        name=names.of("retrain_when_changed"),
        description="Trains a new model if enough playlists have changed. "
        "If not, the present one captions what is new.",
        job=retrain,
        cron_schedule=options.retrain_cron,
        **shared,
    )
    def retrain_when_changed(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        with posting_mistakes(home):
            here = open_checked(home)
        for job in (retrain, refresh):
            if busy := skip_if_busy(context.instance, names, job.name):
                return busy
        changed = share_changed(here.store, here.encoders, here.settings.model.name)
        tags = {"linernotes/share_changed": f"{changed or 0:.2f}"}
        with here.store.connect() as db:
            if not scalar(db, "SELECT count(*) FROM dataset"):
                return dg.SkipReason("There are no playlists yet.")
        if changed is not None and changed >= here.settings.refresh.retrain_after_change:
            return dg.RunRequest(tags=tags)
        untrained = [*REFRESHED, "suggested_captions", "report"]
        return dg.RunRequest(
            asset_selection=[names.key(each) for each in untrained if each != "playlists"], tags=tags
        )

    weekly_upkeep = dg.ScheduleDefinition(
        name=names.of("weekly_upkeep"),
        description="Looks for damage in the tables and models.",
        job=upkeep,
        cron_schedule=options.upkeep_cron,
        **shared,
    )
    return [refresh_playlists, retrain_when_changed, weekly_upkeep]
