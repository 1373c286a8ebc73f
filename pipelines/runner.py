"""Runs assets through Dagster in this process, recording the run in the home's history."""

import difflib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import dagster as dg

from pipelines.coverage import ASSETS
from pipelines.definitions import definitions
from pipelines.home import Home
from warehouse.atomic import write_atomically
from warehouse.errors import LinernotesError

Metadata = dict[str, Any]


def dagster_folder(home: Home) -> Path:
    folder = home.path / "dagster"
    if not (folder / "dagster.yaml").exists():
        folder.mkdir(exist_ok=True)
        write_atomically(folder / "dagster.yaml", (files("pipelines") / "dagster.yaml").read_text("utf-8"))
    return folder


def open_instance(home: Home) -> dg.DagsterInstance:
    with home.store.lock("dagster"):  # two processes must not both create its databases
        instance = dg.DagsterInstance.from_config(str(dagster_folder(home)))
        instance.get_runs(limit=1)
        instance.event_log_storage, instance.schedule_storage  # noqa: B018 - they are created on first use
    return instance


def materialize(
    home: Home, assets: Sequence[str] = (), job: str = "run", config: Mapping[str, Any] | None = None
) -> dict[str, Metadata]:
    """These assets and all that they need, or the whole graph. Returns each asset's metadata."""
    for asset in assets:
        if asset not in ASSETS:
            hint = "".join(
                f" Did you mean {close}?" for close in difflib.get_close_matches(asset, ASSETS, n=1)
            )
            raise LinernotesError(f"There is no asset {asset!r}.{hint} The assets are {', '.join(ASSETS)}")
    home.settings  # noqa: B018 - a bad setting is reported before a run is recorded
    selection = dg.AssetSelection.assets(*(assets or ASSETS)).upstream().required_multi_asset_neighbors()
    defined = definitions(home.path, dg.define_asset_job(f"cli_{job}", selection))
    # Dagster's history keeps every event and stack trace. The terminal gets only the cause.
    run_config = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}, "ops": config or {}}
    with open_instance(home) as instance:
        result = defined.resolve_job_def(f"cli_{job}").execute_in_process(
            run_config, instance, raise_on_error=False
        )
    if not result.success:
        raise LinernotesError(_cause(result))
    return {
        event.asset_key.to_user_string(): {
            key: entry.value
            for key, entry in event.step_materialization_data.materialization.metadata.items()
        }
        for event in result.get_asset_materialization_events()
        if event.asset_key
    }


def failure_cause(error: Any) -> str:
    """One line from a failed step's error, which Dagster has wrapped in its own."""
    while error.cause and (error.cls_name or "").startswith("Dagster"):
        error = error.cause
    message = " ".join(error.message.split())
    return message.partition(": ")[2] if error.cls_name == LinernotesError.__name__ else message


def _cause(result: dg.ExecuteInProcessResult) -> str:
    for check in result.get_asset_check_evaluations():
        if not check.passed:
            return (
                f"Check {check.check_name} failed on {check.asset_key.to_user_string()}: {check.description}"
            )
    for event in result.get_step_failure_events():
        return failure_cause(event.step_failure_data.error)
    return "The run was interrupted. Run it again to go on from where it stopped"


def import_into(
    home: Home, playlist_files: Sequence[Path], tag_files: Sequence[Path], source: str
) -> Metadata:
    config = {
        "files": [str(path.absolute()) for path in playlist_files],
        "tag_files": [str(path.absolute()) for path in tag_files],
        "source": source,
    }
    return materialize(home, ["playlists"], "import", {"playlists": {"config": config}})["playlists"]


def summarise(results: Mapping[str, Metadata]) -> list[dict[str, Any]]:
    """A row per asset, in the graph's order."""
    rows = []
    for asset in filter(results.__contains__, ASSETS):
        details = dict(results[asset])
        row = {
            "asset": asset,
            "rows": details.pop("dagster/row_count"),
            "coverage": details.pop("coverage", None),
        }
        details.pop("coverage_of", None)
        shown = (
            f"{key}={round(value, 1) if isinstance(value, float) else value}"
            for key, value in details.items()
        )
        rows.append(row | {"details": ", ".join(shown)})
    return rows
