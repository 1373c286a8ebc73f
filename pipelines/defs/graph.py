"""The assets, checks, jobs and schedules of a home."""

import os
from collections.abc import Sequence
from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.home import REPORT_FILE, locate_home
from linernotes.pipelines.defs.comparison.jobs import compare_job
from linernotes.pipelines.defs.refreshing.jobs import ASSETS, REFRESHED, STEPS, refresh_job, retrain_job
from linernotes.pipelines.defs.refreshing.schedules import schedules
from linernotes.pipelines.defs.refreshing.sensors import watchdog
from linernotes.pipelines.defs.resources import AuditRequest, HomeResource
from linernotes.pipelines.defs.translation import dagster_assets, dagster_checks
from linernotes.pipelines.operations.names import Names
from linernotes.pipelines.operations.report_link import URL_VARIABLE
from linernotes.pipelines.operations.timetable import read_timetable


def dagster_definitions(
    home: PathLike[str] | str | None, *, key_prefix: str | Sequence[str] | None = None
) -> dg.Definitions:
    """A home's assets, checks, jobs, schedules and sensor, to merge into your own `Definitions`.

    `key_prefix="music"` gives the asset `music/playlists` and the job `music_refresh`. Calling this creates
    no home, and sets no executor.
    """
    return _definitions(locate_home(Path(home) if home else None), Names.under(key_prefix), alone=False)


def own_definitions(home: Path, *jobs: Any) -> dg.Definitions:
    """The definitions for a code location that has nothing else, with any further jobs."""
    added = dg.Definitions(jobs=jobs, executor=dg.in_process_executor)
    return dg.Definitions.merge(_definitions(home, Names(), alone=True), added)


def _definitions(home: Path, names: Names, alone: bool) -> dg.Definitions:
    timetable = read_timetable(home)
    fresh = dg.FreshnessPolicy.time_window(timedelta(hours=max(timetable.overdue_after_hours, 1 / 60)))
    link = dg.MetadataValue.url(os.environ.get(URL_VARIABLE) or (home / REPORT_FILE).absolute().as_uri())

    def for_this_home(spec: dg.AssetSpec) -> dg.AssetSpec:
        if spec.key == names.key("report"):
            return spec.merge_attributes(metadata={"link": link})
        # A model is as fresh as it needs to be until enough has changed.
        return spec.replace_attributes(freshness_policy=fresh) if spec.key.path[-1] in REFRESHED else spec

    resource = HomeResource(path=str(home), alone=alone)
    refresh, retrain = refresh_job(names), retrain_job(names)
    return dg.Definitions(
        assets=dg.map_asset_specs(for_this_home, [dagster_assets(step, names) for step in STEPS]),
        asset_checks=[check for asset in ASSETS for check in dagster_checks(asset, names)],
        jobs=[refresh, retrain, compare_job(names, resource)],
        schedules=schedules(home, names, timetable, refresh, retrain),
        sensors=[watchdog(home, names)],
        resources={
            names.resource("home"): resource,
            names.resource("audit"): AuditRequest(),
        },
    )
