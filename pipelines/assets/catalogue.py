"""Playlists, and which of them are learned from."""

from dataclasses import asdict
from pathlib import Path

import dagster as dg

from features.dataset import build_dataset
from pipelines.assets.results import materialized
from pipelines.ingest import Staged
from pipelines.resources import HomeResource
from pipelines.sources.playlist_files import read_playlists
from pipelines.sources.tag_files import read_tags
from warehouse.errors import LinernotesError
from warehouse.queries import scalar
from warehouse.tables import DATASET


class ImportConfig(dg.Config):
    """Files to import in this run, by absolute path."""

    files: list[str] = []  # noqa: RUF012
    tag_files: list[str] = []  # noqa: RUF012
    source: str = "files"


@dg.asset(group_name="catalogue", kinds={"deltalake"})
def playlists(home: HomeResource, config: ImportConfig) -> dg.MaterializeResult:
    """Playlists with their tracks and history. Files named in the run's configuration are imported."""
    staged = Staged()
    staged.add_playlists(config.source, read_playlists(*map(Path, config.files)))
    for file in config.tag_files:
        staged.add_tags(read_tags(Path(file)))
    with home.working_on("playlists") as here:
        added = asdict(staged.store(here.store))
        return materialized(here, "playlists", **{f"new_{name}": count for name, count in added.items()})


@dg.asset(deps=[playlists], group_name="catalogue", kinds={"deltalake", "duckdb"})
def dataset(home: HomeResource) -> dg.MaterializeResult:
    """Each playlist's caption, masked caption and artist shares, and its split or why it is dropped."""
    with home.working_on("dataset") as here, here.store.connect() as db:
        if not scalar(db, "SELECT count(*) FROM playlists"):
            raise LinernotesError(
                f"{here.path} has no playlists: run `linernotes import FILE`, or try `linernotes demo`"
            )
        rows = build_dataset(db, here.settings.dataset)
        here.store.replace(DATASET, rows)
        sizes = db.from_arrow(rows).aggregate("coalesce(split, dropped_reason), count(*)").fetchall()
        return materialized(here, "dataset", **dict(sorted(sizes)))
