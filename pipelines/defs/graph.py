"""The assets, checks, jobs and schedules of a home."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.home import locate_home
from linernotes.pipelines.asset_state.asset_rows import ROWS
from linernotes.pipelines.asset_state.changes import SECTIONS, setting
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.report_link import report_link
from linernotes.pipelines.dagster_instance.timetable import read_timetable
from linernotes.pipelines.defs.audit import assets as audit
from linernotes.pipelines.defs.captioning import assets as captioning
from linernotes.pipelines.defs.catalogue import assets as catalogue
from linernotes.pipelines.defs.checks import table_checks
from linernotes.pipelines.defs.comparison.jobs import compare_job
from linernotes.pipelines.defs.features import assets as features
from linernotes.pipelines.defs.feeds.assets import feed_assets
from linernotes.pipelines.defs.feeds.sensors import landing_sensor
from linernotes.pipelines.defs.refreshing.jobs import REFRESHED, refresh_job, retrain_job, upkeep_job
from linernotes.pipelines.defs.refreshing.schedules import schedules
from linernotes.pipelines.defs.refreshing.sensors import updater, watchdog
from linernotes.pipelines.defs.renaming import renamed
from linernotes.pipelines.defs.reporting import assets as reporting
from linernotes.pipelines.defs.resources import AuditRequest, HomeResource
from linernotes.pipelines.defs.steps import UPSTREAM
from linernotes.runtime.source_code import code_version
from linernotes.warehouse.views import VIEWS

ASSETS: list[Any] = [
    asset
    for subject in (catalogue, features, captioning, audit, reporting)
    for asset in dg.load_assets_from_modules([subject], group_name=subject.__name__.split(".")[-2])
]


def dagster_definitions(
    home: PathLike[str] | str | None, *, key_prefix: str | Sequence[str] | None = None
) -> dg.Definitions:
    """A home's assets, checks, jobs, schedules and sensors, to merge into your own `Definitions`.

    `key_prefix="music"` gives the asset `music/playlists` and the job `music_refresh`. Calling this creates
    no home, and sets no executor.
    """
    return _definitions(locate_home(home), Names.under(key_prefix), alone=False)


def own_definitions(home: Path, *jobs: Any) -> dg.Definitions:
    """The definitions for a code location that has nothing else, with any further jobs."""
    added = dg.Definitions(jobs=jobs, executor=dg.in_process_executor)
    return dg.Definitions.merge(_definitions(home, Names(), alone=True), added)


def _definitions(home: Path, names: Names, alone: bool) -> dg.Definitions:
    timetable = read_timetable(home)
    fresh = dg.FreshnessPolicy.time_window(timedelta(hours=max(timetable.overdue_after_hours, 1 / 60)))

    def for_this_home(spec: dg.AssetSpec) -> dg.AssetSpec:
        name = spec.key.path[-1]
        spec = spec.merge_attributes(metadata=_schema(ROWS[name].view) if name in ROWS else report_link())
        spec = spec.merge_attributes(metadata={UPSTREAM: sorted(_upstream(name))})
        spec = spec.replace_attributes(code_version=code_version())
        spec = spec.replace_attributes(kinds=spec.kinds | {"deltalake"}) if name in ROWS else spec
        if alone and spec.deps:  # in another project, their sensors would start our runs
            spec = spec.replace_attributes(automation_condition=dg.AutomationCondition.eager())
        # A model is as fresh as it needs to be until enough has changed.
        return spec.replace_attributes(freshness_policy=fresh) if name in REFRESHED else spec

    resource = HomeResource(path=str(home), alone=alone, key_prefix=list(names.prefix))
    jobs = refresh_job(names), retrain_job(names), upkeep_job(names)
    sections = [
        dg.AssetSpec(
            setting(name, names), group_name=names.of("settings"), description=f"[{name}] in linernotes.toml."
        )
        for name in SECTIONS
    ]
    landing = landing_sensor(home, names, timetable.scheduled)
    own = dg.map_asset_specs(for_this_home, [renamed(each, names) for each in ASSETS])
    return dg.Definitions(
        assets=[*sections, *feed_assets(home, names), *own],
        asset_checks=table_checks(names),
        jobs=[*jobs, compare_job(names, resource)],
        schedules=schedules(home, names, timetable, *jobs),
        sensors=[watchdog(home, names), landing, *[updater(names)] * alone],
        resources={names.resource("home"): resource, names.resource("audit"): AuditRequest()},
    )


@cache
def _upstream(name: str) -> set[str]:
    """The names of all that an asset is made from. A step's context knows only its direct dependencies."""
    specs = (spec for asset in ASSETS for spec in asset.specs if spec.key.path[-1] == name)
    direct = {dep.asset_key.path[-1] for spec in specs for dep in spec.deps}
    return direct.union(*map(_upstream, direct))


def _schema(name: str) -> dict[str, Any]:
    [view] = (view for view in VIEWS if view.name == name)
    columns = [dg.TableColumn(each.name, each.type, each.doc) for each in view.columns]
    return {"dagster/column_schema": dg.TableSchema(columns), "query": f"FROM {name}"}
