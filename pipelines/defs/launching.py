"""The runs that the command line starts, which go into the home's own history."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.asset_state.names import ON_REQUEST_TAG, Names
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.dagster_instance.running import Metadata, run_job
from linernotes.pipelines.dagster_instance.timetable import check_timetable
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.pipelines.defs.refreshing.jobs import own_job
from linernotes.pipelines.defs.resources import AuditRequest
from linernotes.pipelines.health.alerts import post_new_problems
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT

_NAMES = Names()
_ON_REQUEST = {ON_REQUEST_TAG: "true"}
_NOT_SUMMARISED = ("coverage_of", "rows_of", "preview", "link", "unchanged")


def materialize(
    home: Home,
    assets: Sequence[str] = (),
    job: str = "cli_run",
    accept_losses: bool = False,
    backfill: bool = False,
) -> dict[str, Metadata]:
    """Runs these assets and all that they need, or the whole graph. Returns each asset's metadata."""
    for asset in assets:
        if asset not in ASSET_NAMES:
            hint = "".join(
                f" Did you mean {each}?" for each in difflib.get_close_matches(asset, ASSET_NAMES, n=1)
            )
            raise LinernotesError(
                f"There is no asset {asset!r}.{hint} The assets are {', '.join(ASSET_NAMES)}"
            )
    ops = {"playlists": {"config": {"accept_losses": accept_losses}}}
    if backfill:
        ops["audio"] = {"config": {"backfill": True}}
        assets = assets and [*assets, "audio_embeddings"]
    selection = dg.AssetSelection.assets(*(assets or ASSET_NAMES)).upstream().required_multi_asset_neighbors()
    is_wanted = any(asset.startswith(("audit_", "text_")) for asset in assets)
    resources = {_NAMES.resource("audit"): {"config": {"is_wanted": is_wanted}}}
    return _launch(home, job, selection, {}, ops=ops, resources=resources)


def import_into(home: Home, source: str, encoder: str = "", **files: Sequence[Path]) -> Metadata:
    """Imports files, which are named as in the configuration of the asset `playlists`."""
    absolute = {
        kind: [str(path if path == STANDARD_INPUT else path.absolute()) for path in paths]
        for kind, paths in files.items()
    }
    ops = {"playlists": {"config": {"source": source, "encoder": encoder, **absolute}}}
    return _launch(home, "cli_import", dg.AssetSelection.assets("playlists"), _ON_REQUEST, ops=ops)[
        "playlists"
    ]


def run_comparison(home: Home) -> None:
    materialize(home, ["playlist_profiles", "audio_embeddings", "tag_embeddings"])
    _run(home, own_definitions(home.path), "compare")


def run_audit(home: Home, request: AuditRequest) -> None:
    """Audits what is stored, or a file. Nothing is fetched or trained."""
    selection = dg.AssetSelection.groups("audit") | dg.AssetSelection.assets("report")
    resources = {_NAMES.resource("audit"): {"config": request.model_dump()}}
    with home.store.lock("audit"):  # a second audit of the same name would swap this one's captions
        _launch(home, "cli_audit", selection, _ON_REQUEST, resources=resources)


def summarise(results: Mapping[str, Metadata]) -> list[dict[str, Any]]:
    """A row per asset, in the graph's order."""
    rows = []
    for asset in filter(results.__contains__, ASSET_NAMES):
        details = {key: value for key, value in results[asset].items() if key not in _NOT_SUMMARISED}
        row = {
            "asset": asset,
            "rows": details.pop("dagster/row_count", None),
            "coverage": details.pop("coverage", None),
        }
        shown = (
            f"{key}={round(value, 1) if isinstance(value, float) else value}"
            for key, value in details.items()
        )
        rows.append(row | {"details": ", ".join(shown)})
    return rows


def _launch(
    home: Home, name: str, selection: dg.AssetSelection, tags: dict[str, str], **config: Any
) -> dict[str, Metadata]:
    job = own_job(name, selection, _NAMES, tags, "Started from the command line.")
    return _run(home, own_definitions(home.path, job), name, **config)


def _run(home: Home, defined: dg.Definitions, job: str, **config: Any) -> dict[str, Metadata]:
    check_timetable(home.settings_file, home.settings.refresh)
    with open_instance(home) as instance:
        try:
            return run_job(defined.resolve_job_def(job), instance, **config)
        finally:
            post_new_problems(home, instance, _NAMES)
