"""Tells Dagster what has changed outside its runs, so that its marks of what is out of date are true."""

from typing import Any

import dagster as dg

from linernotes.home import Home
from linernotes.pipelines.asset_state import contents
from linernotes.pipelines.asset_state.asset_rows import ROWS
from linernotes.pipelines.asset_state.names import Names
from linernotes.runtime.digest import digest
from linernotes.settings.file import Settings

SECTIONS = ("dataset", "audio", "tags", "model", "training", "captions", "llm", "scoring", "audit")
"""The sections of the settings that shape an asset's rows. Each is an external asset."""
ROWS_TAG = "linernotes/rows_version"
_VERSION_TAG = "dagster/data_version"


def setting(section: str, names: Names | None = None) -> dg.AssetKey:
    return (names or Names()).key(f"{section}_settings")


def report_settings(settings: Settings, instance: dg.DagsterInstance, names: Names) -> None:
    """Gives each changed section a new data version, which marks the assets that read it."""
    for section in SECTIONS:
        key, version = setting(section, names), digest(getattr(settings, section).model_dump_json())
        if _last_tags(instance, key).get(_VERSION_TAG) != version:
            instance.report_runless_asset_event(dg.AssetMaterialization(key, tags={_VERSION_TAG: version}))


def report_changed_rows(home: Home, instance: dg.DagsterInstance, names: Names) -> None:
    """Gives a new count and data version to each asset whose rows changed after its last run, as by a delete.

    The event has no preview, since a purge finds text only in runs.
    """
    for asset, rows in ROWS.items():
        tags = _last_tags(instance, names.key(asset))
        if ROWS_TAG in tags and (version := contents.data_version(home, rows)) != tags[ROWS_TAG]:
            instance.report_runless_asset_event(
                dg.AssetMaterialization(
                    names.key(asset),
                    description="Its rows changed outside this Dagster's runs.",
                    metadata=counts(home, rows),
                    # The other tags say what it was made from, and so whether it is out of date itself.
                    tags=tags | {ROWS_TAG: version, _VERSION_TAG: version},
                )
            )


def _last_tags(instance: dg.DagsterInstance, key: dg.AssetKey) -> dict[str, str]:
    event = instance.get_latest_materialization_event(key)
    return dict(event.asset_materialization.tags or {}) if event and event.asset_materialization else {}


def counts(home: Home, rows: contents.Rows) -> dict[str, Any]:
    """The number of rows and the coverage, as metadata."""
    counted = contents.count(home, rows)
    metadata = {"dagster/row_count": counted.pop("rows"), **({"rows_of": rows.of} if rows.of else {})}
    return metadata | (counted if counted["coverage"] is not None else {})
