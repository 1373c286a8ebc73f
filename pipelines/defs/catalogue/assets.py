"""Playlists, and which of them are learned from."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.features.dataset.selection import build_dataset
from linernotes.pipelines.defs.metadata import materialized
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.ingest.importing import import_files, import_vectors
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.pipelines.refresh.tally import Refresh
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.tables import DATASET


class PlaylistsConfig(dg.Config):
    """With files, by absolute path, the run imports them. Without, it fetches from the services."""

    files: list[str] = []  # noqa: RUF012
    tag_files: list[str] = []  # noqa: RUF012
    alias_files: list[str] = []  # noqa: RUF012
    vector_files: list[str] = []  # noqa: RUF012
    source: str = "files"
    encoder: str = ""
    accept_losses: bool = False


_NO_MASS_LOSS = dg.AssetCheckSpec(
    "no_mass_loss",
    asset="playlists",
    blocking=True,
    description="A refresh does not wipe out a large share of the playlists, tracks or descriptions.",
)


@dg.asset(group_name="catalogue", kinds={"deltalake"}, pool="services", check_specs=[_NO_MASS_LOSS])
def playlists(home: HomeResource, config: PlaylistsConfig) -> dg.MaterializeResult:
    """Playlists with their tracks and history, fetched from the services or imported from files."""
    files = [list(map(Path, paths)) for paths in (config.files, config.tag_files, config.alias_files)]
    with home.working_on("playlists") as here:
        refreshes: list[Refresh] = []
        details: dict[str, Any] = {}
        if config.vector_files:
            details = {
                "new_vectors": import_vectors(here, list(map(Path, config.vector_files)), config.encoder)
            }
        elif any(files):
            added = asdict(import_files(here, config.source, *files))
            details = {f"new_{name}": count for name, count in added.items()}
        else:
            max_loss = 1 if config.accept_losses else here.settings.refresh.max_loss
            refreshes = [
                refresh_playlists(here.store, each, max_loss) for each in here.services.playlist_services
            ]
        if refreshes and all(refresh.status == "failed" for refresh in refreshes):
            raise LinernotesError("; ".join(str(refresh.detail) for refresh in refreshes))
        for refresh in refreshes:
            details |= {refresh.source: refresh.status, f"{refresh.source}_changed": refresh.n_changed}
        losses = " ".join(str(refresh.detail) for refresh in refreshes if refresh.status == "blocked")
        check = dg.AssetCheckResult(
            check_name=_NO_MASS_LOSS.name, passed=not losses, description=losses or None
        )
        return materialized(here, "playlists", **details)._replace(check_results=[check])


@dg.asset(deps=[playlists], group_name="catalogue", kinds={"deltalake", "duckdb"})
def dataset(home: HomeResource) -> dg.MaterializeResult:
    """Each playlist's caption, masked caption and artist shares, and its split or why it is dropped."""
    with home.working_on("dataset") as here, here.store.connect() as db:
        if not scalar(db, "SELECT count(*) FROM playlists"):
            raise LinernotesError(
                f"{here.path} has no playlists: run `linernotes import FILE`, enable a service in "
                "linernotes.toml, or try `linernotes demo`"
            )
        rows = build_dataset(db, here.settings.dataset)
        here.store.replace(DATASET, rows)
        sizes = db.from_arrow(rows).aggregate("coalesce(split, dropped_reason), count(*)").fetchall()
        return materialized(here, "dataset", **dict(sorted(sizes)))
