"""The sensor that watches our runs."""

from pathlib import Path

import dagster as dg

from linernotes.errors import SettingsMistake
from linernotes.pipelines.defs.resources import open_checked
from linernotes.pipelines.operations.alerts import post_new_problems, posting_mistakes
from linernotes.pipelines.operations.liveness import fail_killed_runs
from linernotes.pipelines.operations.names import Names


def watchdog(home: Path, names: Names) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.of("watch_refreshes"),
        description="Marks Linernotes' own killed runs as failed, and posts its failed or overdue refreshes "
        "to $LINERNOTES_WEBHOOK_URL.",
        minimum_interval_seconds=60,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch_refreshes(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        try:
            with posting_mistakes(home):
                here = open_checked(home)
        except SettingsMistake as mistake:
            return dg.SkipReason(f"Nothing can run. {mistake}")
        fail_killed_runs(here.store, context.instance, names)
        return dg.SkipReason(f"Posted {post_new_problems(here, context.instance, names)} alerts.")

    return watch_refreshes
