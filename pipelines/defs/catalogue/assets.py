"""Playlists, and which of them are learned from."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.features.dataset.leaks import ONE_SPLIT
from linernotes.features.dataset.stored import update_dataset
from linernotes.pipelines.defs.steps import Made, Verdict, Work, makes
from linernotes.pipelines.ingest.importing import import_files, import_vectors
from linernotes.pipelines.operations.asset import Asset
from linernotes.pipelines.operations.contents import Rows, share
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.warehouse import tables
from linernotes.warehouse.queries import scalar

PLAYLISTS = Asset(
    "playlists",
    "Playlists with their tracks and history, fetched from the services or imported from files.",
    rows=Rows(
        "playlists",
        "source, playlist_id, title, description, n_tracks",
        order="stored_at DESC, playlist_id",
        coverage=(share("description IS NOT NULL", "playlists"), "playlists described"),
        # All that an import can bring, and nothing that later assets add to the same tables.
        versioned=(
            "stored.playlist_snapshots",
            "tracks WHERE in_catalogue OR track_id IN (SELECT track_id FROM playlist_tracks)",
            "stored.tags WHERE provider = 'file'",
            "stored.track_values WHERE provider = 'file'",
            "stored.track_aliases WHERE method = 'manual'",
            "stored.audio_embeddings WHERE encoder LIKE 'imported:%'",
            "stored.tag_embeddings WHERE encoder LIKE 'imported:%'",
        ),
    ),
    tables=[
        tables.PLAYLIST_SNAPSHOTS,
        tables.PLAYLIST_FOLLOWERS,
        tables.TRACKS,
        tables.TRACK_VALUES,
        tables.REFRESHES,
    ],
    work="playlists",
)
DATASET = Asset(
    "dataset",
    "Each playlist's caption, masked caption and artist shares, and its split or why it is dropped.",
    deps=[PLAYLISTS],
    kinds=["deltalake", "duckdb"],
    rows=Rows(
        "dataset",
        "playlist_id, split, dropped_reason, masked_caption",
        coverage=(share("split IS NOT NULL", "dataset"), "playlists kept"),
    ),
    tables=[tables.DATASET],
    rules=[ONE_SPLIT],
)
_NO_MASS_LOSS = Verdict(
    "no_mass_loss", "A refresh does not wipe out a large share of the playlists, tracks or descriptions."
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


@makes(
    PLAYLISTS,
    code=["pipelines.ingest", "pipelines.sources", "pipelines.refresh.playlists", "features.text"],
    pool="services",
    config=PlaylistsConfig,
    verdicts=[_NO_MASS_LOSS],
)
def playlists(work: Work, config: PlaylistsConfig) -> Made:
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
            work.home, list(map(Path, config.vector_files)), config.encoder
        )
    elif any(files):
        added = asdict(import_files(work.home, config.source, *files))
        details = {f"new_{name}": count for name, count in added.items()}
    else:
        details, losses = _refresh(work, 1 if config.accept_losses else work.home.settings.refresh.max_loss)
    return Made(details, {_NO_MASS_LOSS: (not losses, losses)})


def _refresh(work: Work, max_loss: float) -> tuple[dict[str, Any], str | None]:
    """Refreshes each enabled service. Returns how each went, and what the blocked ones would have lost."""
    refreshes = [
        refresh_playlists(work.home.store, each, max_loss) for each in work.services.playlist_services
    ]
    if refreshes and all(refresh.status == "failed" for refresh in refreshes):
        raise LinernotesError("; ".join(str(refresh.detail) for refresh in refreshes))
    details: dict[str, Any] = {}
    for refresh in refreshes:
        details |= {refresh.source: refresh.status, f"{refresh.source}_changed": refresh.n_changed}
    return details, " ".join(str(each.detail) for each in refreshes if each.status == "blocked") or None


@makes(DATASET, code=["features.dataset", "features.text"])
def dataset(work: Work) -> Made:
    home = work.home
    with home.store.connect() as db:
        if not scalar(db, "SELECT EXISTS (FROM playlists) OR EXISTS (FROM tracks WHERE in_catalogue)"):
            raise LinernotesError(
                f"{home.path} has no playlists: run `linernotes import FILE`, enable a service in "
                "linernotes.toml, or try `linernotes demo`"
            )
    with home.store.connect(update_dataset(home.store, home.settings.dataset)) as db:
        sizes = db.sql("SELECT coalesce(split, dropped_reason), count(*) FROM dataset GROUP BY 1").fetchall()
    return Made(dict(sorted(sizes)))


STEPS = (playlists, dataset)
