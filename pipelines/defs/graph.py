"""The assets, checks, jobs and schedules of a home."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import SETTINGS_FILE
from linernotes.pipelines.defs.audit import assets as audit
from linernotes.pipelines.defs.captioning import assets as captioning
from linernotes.pipelines.defs.catalogue import assets as catalogue
from linernotes.pipelines.defs.checks import CHECKS
from linernotes.pipelines.defs.comparison.jobs import compare
from linernotes.pipelines.defs.features import assets as features
from linernotes.pipelines.defs.refreshing.schedules import MODEL_GROUPS, REFRESH, RETRAIN, schedules, watchdog
from linernotes.pipelines.defs.reporting import assets as reporting
from linernotes.pipelines.defs.resources import AuditRequest, HomeResource
from linernotes.pipelines.operations.coverage import relation_of
from linernotes.settings.file import Settings, read_settings
from linernotes.warehouse.views import VIEWS

ASSETS: Any = dg.load_assets_from_modules([catalogue, features, audit, captioning, reporting])


def _with_columns(spec: dg.AssetSpec) -> dg.AssetSpec:
    """Shows, on an asset's page, the view in which to query it."""
    if not (rows := relation_of(spec.key.to_user_string())):
        return spec
    [view] = (view for view in VIEWS if view.name == rows.split()[0])
    columns = dg.TableSchema([dg.TableColumn(each.name, each.type, each.doc) for each in view.columns])
    return spec.merge_attributes(metadata={"dagster/column_schema": columns, "query": f"FROM {rows}"})


def definitions(home: Path, *jobs: Any) -> dg.Definitions:
    """Loading them creates no home."""
    file = home / SETTINGS_FILE
    refresh = (read_settings(file) if file.exists() else Settings()).refresh
    fresh = dg.FreshnessPolicy.time_window(
        fail_window=timedelta(hours=max(refresh.overdue_after_hours, 1 / 60))
    )

    def with_freshness(spec: dg.AssetSpec) -> dg.AssetSpec:
        """A model is as fresh as it needs to be until enough has changed."""
        return spec if spec.group_name in MODEL_GROUPS else spec.replace_attributes(freshness_policy=fresh)

    try:
        scheduled = schedules(home, refresh)
    except dg.DagsterInvalidDefinitionError as error:
        raise LinernotesError(
            f"{file}: `cron` and `retrain_cron` under [refresh] must be like '0 3 * * *'"
        ) from error
    return dg.Definitions(
        assets=dg.map_asset_specs(lambda spec: with_freshness(_with_columns(spec)), ASSETS),
        asset_checks=CHECKS,
        jobs=[REFRESH, RETRAIN, compare, *jobs],
        schedules=scheduled,
        sensors=[watchdog(home)],
        resources={"home": HomeResource(path=str(home)), "audit": AuditRequest()},
        # The default executor spends seconds starting each step, and each step uses every core anyway.
        executor=dg.in_process_executor,
    )
