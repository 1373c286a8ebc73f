"""The jobs that keep a home fresh."""

from typing import Any

import dagster as dg

from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.asset_state.failures import FAILS_AS_TAG
from linernotes.pipelines.asset_state.names import Names

REFRESHED = ASSET_NAMES[: ASSET_NAMES.index("training_set")]


def own_job(
    name: str, selection: dg.AssetSelection, names: Names, tags: dict[str, str], description: str
) -> Any:
    """A job of our assets that runs in one process, since a process per step takes seconds to start."""
    return dg.define_asset_job(
        names.of(name),
        selection,
        description=description,
        tags=names.tags | tags,
        executor_def=dg.in_process_executor,
    )


def refresh_job(names: Names) -> Any:
    selection = dg.AssetSelection.assets(*map(names.key, REFRESHED))
    return own_job(
        "refresh", selection, names, {FAILS_AS_TAG: "playlists"}, "Fetches playlists, audio and tags."
    )


def retrain_job(names: Names) -> Any:
    """The job for every asset after `playlists`, since an import may have followed the last refresh."""
    selection = dg.AssetSelection.assets(*(names.key(each) for each in ASSET_NAMES if each != "playlists"))
    description = "Fills in what the stored playlists lack, then trains, captions, scores and audits."
    return own_job("retrain", selection, names, {FAILS_AS_TAG: "captioner"}, description)
