"""Checks files against their checksums before something that outlasts a query is built from them.

A damaged file can read as other values, which an index or a model would keep after the file is restored.
"""

from collections.abc import Iterable
from pathlib import Path

from linernotes.warehouse.layout import Layout
from linernotes.warehouse.snapshot import Snapshot

_CATALOGUE = ("deletions", "playlist_snapshots", "tracks", "track_aliases", "tags", "track_values")
FEATURE_TABLES = (*_CATALOGUE, "previews", "audio_embeddings", "tag_embeddings", "caption_reviews")
TRAINING_TABLES = (*FEATURE_TABLES, "dataset", "playlist_profiles")

# A process hashes an untouched file once, so that a small change to a large table stays cheap.
_sound: dict[str, set[tuple[str, object]]] = {}


def verified(layout: Layout, snapshot: Snapshot, tables: Iterable[str]) -> Snapshot:
    """Returns the snapshot if its files of these tables are sound."""
    for name in tables:
        folder = str(layout.table(name))
        files = {(file, _signature(file)) for file in snapshot.files.get(name, ())}
        if unchecked := sorted(Path(file).name for file, _ in files - _sound.get(folder, set())):
            layout.check_files(name, unchecked)
            _sound[folder] = files
    return snapshot


def _signature(file: str) -> object:
    """What changes when a file is written to. On S3 it is None, since asking costs a request."""
    if file.startswith("s3://") or not Path(file).exists():
        return None
    stat = Path(file).stat()
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
