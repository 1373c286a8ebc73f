"""Keeps the table `dataset` in step with the playlists that it describes."""

from collections.abc import Mapping

from linernotes.features.dataset.selection import build_dataset
from linernotes.features.dataset.verifying import verified
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.source_code import source_digest
from linernotes.settings.dataset import DatasetOptions
from linernotes.warehouse import tables
from linernotes.warehouse.store import Store

_MADE_FROM = (tables.PLAYLIST_SNAPSHOTS, tables.TRACKS, tables.TRACK_ALIASES, tables.DATASET)


def update_dataset(store: Store, options: DatasetOptions) -> dict[str, int]:
    """Rebuilds `dataset` if it is behind. Returns table versions at which captions and tracks agree.

    Whatever trains or tests reads at these versions, since an import may land at any time.
    """
    layout, name = store.layout, tables.DATASET.name
    built = layout.root / "locks" / "built-dataset"
    with store.lock("dataset"):
        versions = dict(layout.versions())
        if built.exists() and built.read_bytes() == _state(store, versions, options).encode():
            return versions
        read = (table.name for table in _MADE_FROM if table is not tables.DATASET)
        with verified(layout, store.snapshot(versions), read).connect() as db:
            rows = build_dataset(db, options)
        if store.replace(tables.DATASET, rows):
            versions[name] = layout.version(name)
        write_atomically(built, _state(store, versions, options))
    return versions


def _state(store: Store, versions: Mapping[str, int], options: DatasetOptions) -> str:
    # The commits' own text, since a table that is restored from a backup uses its numbers again.
    commits = [
        store.layout.commit_file(table.name, versions[table.name]).read_bytes().hex()
        for table in _MADE_FROM
        if table.name in versions
    ]
    return digest(commits, options.model_dump_json(), source_digest("features.dataset", "features.text"))
