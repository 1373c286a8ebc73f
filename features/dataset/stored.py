"""Keeps the table `dataset` in step with the playlists that it describes."""

from collections.abc import Mapping

from linernotes.features.dataset.selection import build_dataset
from linernotes.features.dataset.verifying import verified
from linernotes.settings.dataset import DatasetOptions
from linernotes.warehouse import tables
from linernotes.warehouse.memos import Memo, commits
from linernotes.warehouse.store import Store

_MADE_FROM = ("playlist_snapshots", "tracks", "track_aliases", "caption_reviews")


def update_dataset(store: Store, options: DatasetOptions) -> dict[str, int]:
    """Rebuilds `dataset` if it is behind. Returns table versions at which captions and tracks agree.

    Whatever trains or tests reads at these versions, since an import may land at any time.
    """
    layout, name = store.layout, tables.DATASET.name
    with store.lock("dataset"):
        versions = dict(layout.versions())
        if _built(store, versions, options).read():
            return versions
        with verified(layout, store.snapshot(versions), _MADE_FROM).connect() as db:
            rows = build_dataset(db, options)
        if store.replace(tables.DATASET, rows):
            versions[name] = layout.version(name)
        _built(store, versions, options).write(True)
    return versions


def _built(store: Store, versions: Mapping[str, int], options: DatasetOptions) -> Memo:
    read = commits(store.layout, (*_MADE_FROM, tables.DATASET.name), versions)
    return Memo(store.layout, "built-dataset", read, options.model_dump_json())
