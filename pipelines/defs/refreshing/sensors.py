"""The sensors that watch our runs and assets."""

from contextlib import suppress
from pathlib import Path

import dagster as dg

from linernotes.errors import LinernotesError, SettingsMistake
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.asset_state.changes import report_changed_rows, report_settings
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.liveness import fail_killed_runs
from linernotes.pipelines.defs.resources import open_checked
from linernotes.pipelines.health.alerts import post_new_problems, posting_mistakes


def watchdog(home: Path, names: Names) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.of("watch_refreshes"),
        description="Marks Linernotes' own killed runs as failed, notes changed settings and rows, "
        "and posts failed or overdue refreshes to $LINERNOTES_WEBHOOK_URL.",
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
        report_settings(here.settings, context.instance, names)
        # A run that is at work reports its own rows. A damaged table fails the next run.
        if not any((home / "locks").glob("run-*.lock")):
            with suppress(LinernotesError):
                report_changed_rows(here, context.instance, names)
        return dg.SkipReason(f"Posted {post_new_problems(here, context.instance, names)} alerts.")

    return watch_refreshes


def updater(names: Names) -> dg.SensorDefinition:
    return dg.AutomationConditionSensorDefinition(
        names.of("update_when_changed"),
        target=dg.AssetSelection.assets(*map(names.key, ASSET_NAMES)),
        description="When an asset or a setting changes, brings all that follows from it up to date.",
    )
