"""Playlists, and which of them are learned from."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.features.dataset.stored import update_dataset
from linernotes.pipelines.asset_state.changes import setting
from linernotes.pipelines.defs.feeds.assets import mark_days
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.defs.steps import step
from linernotes.pipelines.feeds.refreshing import refresh_feed
from linernotes.pipelines.ingest.importing import import_files, import_vectors
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.warehouse.queries import scalar

_NO_MASS_LOSS = dg.AssetCheckSpec(
    "no_mass_loss",
    asset="playlists",
    blocking=True,
    description="A refresh does not wipe out a large share of the playlists, tracks or descriptions.",
)


class PlaylistsConfig(dg.Config):
    """What `playlists` imports, by absolute path. Without files, the run fetches from the services."""

    files: list[str] = []  # noqa: RUF012
    tag_files: list[str] = []  # noqa: RUF012
    alias_files: list[str] = []  # noqa: RUF012
    value_files: list[str] = []  # noqa: RUF012
    track_files: list[str] = []  # noqa: RUF012
    vector_files: list[str] = []  # noqa: RUF012
    source: str = "files"
    encoder: str = ""
    accept_losses: bool = False
    only_feeds: bool = False


@dg.asset(
    pool="services",
    check_specs=[_NO_MASS_LOSS],
)
@step(always=True)
def playlists(home: HomeResource, config: PlaylistsConfig) -> dg.MaterializeResult:
    """Playlists with their tracks and history, fetched from services and feeds or imported from files."""
    files = [
        list(map(Path, paths))
        for paths in (
            config.files,
            config.tag_files,
            config.alias_files,
            config.value_files,
            config.track_files,
        )
    ]
    details: dict[str, Any] = {}
    losses = None
    if config.vector_files:
        details["new_vectors"] = import_vectors(
            home.open(), list(map(Path, config.vector_files)), config.encoder
        )
    elif any(files):
        added = asdict(import_files(home.open(), config.source, *files))
        details = {f"new_{name}": count for name, count in added.items()}
    else:
        details, losses = _refresh(home, config)
    kept = dg.AssetCheckResult(check_name=_NO_MASS_LOSS.name, passed=not losses, description=losses)
    return dg.MaterializeResult(metadata=details, check_results=[kept])


def _refresh(home: HomeResource, config: PlaylistsConfig) -> tuple[dict[str, Any], str | None]:
    """Refreshes each service and feed. Returns how each went, and what the blocked ones would have lost."""
    max_loss = 1 if config.accept_losses else home.settings.refresh.max_loss
    services = () if config.only_feeds else home.services().playlist_services
    refreshes = [refresh_playlists(home.store, each, max_loss) for each in services]
    refreshes += [refresh_feed(home.open(), each, max_loss) for each in home.settings.feeds]
    mark_days(dg.AssetExecutionContext.get().instance, home)
    if refreshes and all(refresh.status == "failed" for refresh in refreshes):
        raise LinernotesError("; ".join(str(refresh.detail) for refresh in refreshes))
    details: dict[str, Any] = {}
    for refresh in refreshes:
        details |= {refresh.source: refresh.status, f"{refresh.source}_changed": refresh.n_changed}
    return details, " ".join(str(each.detail) for each in refreshes if each.status == "blocked") or None


@dg.asset(deps=["playlists", setting("dataset")], kinds={"duckdb"})
@step()
def dataset(home: HomeResource) -> dg.MaterializeResult:
    """Each playlist's caption, masked caption and artist shares, and its split or why it is dropped."""
    here = home.open()
    with here.store.connect() as db:
        if not scalar(db, "SELECT EXISTS (FROM playlists) OR EXISTS (FROM tracks WHERE in_catalogue)"):
            raise LinernotesError(
                f"{here.path} has no playlists: run `linernotes import FILE`, enable a service in "
                "linernotes.toml, or try `linernotes demo`"
            )
    with here.store.connect(update_dataset(here.store, here.settings.dataset)) as db:
        sizes = db.sql("SELECT coalesce(split, dropped_reason), count(*) FROM dataset GROUP BY 1").fetchall()
    return dg.MaterializeResult(metadata=dict(sorted(sizes)))
