"""Keeps a derived index in step with the tables.

An index is a base layer, built from whole tables, and one small layer for what has changed since. Layers
are never edited, and a manifest that names them is replaced last, so a kill leaves the old index whole.
"""

import json
import re
import shutil
import sys
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.dataset.verifying import verified
from linernotes.features.online.backlog import Backlog
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.source_code import source_digest
from linernotes.warehouse import catalog
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.store import Store

_CHANGES_ALWAYS_LAYERED, _SHARE_THAT_REBUILDS = 1000, 0.2
_LAYER_NAME = re.compile("[0-9a-f]{32}")
_MAPS_FILES = sys.platform != "win32"  # Windows cannot delete a file while any process has it mapped

Loaded = TypeVar("Loaded", covariant=True)


class Recipe(Protocol[Loaded]):
    name: str
    tables: Sequence[str]
    """Those from which it derives."""

    def changed(self, db: DuckDBPyConnection, new_rows: Mapping[str, str]) -> list[str] | None:
        """The keys that the new rows may have changed, or None for all. `new_rows` has SQL, by table."""

    def write(self, db: DuckDBPyConnection, folder: Path, keys: list[str] | None) -> int:
        """Writes a layer of these keys, or of all. Returns how many it holds."""

    def load(self, layers: Sequence[Path]) -> Loaded:
        """Opens the layers, which are given newest first."""


class Index(Generic[Loaded]):
    def __init__(
        self, store: Store, recipe: Recipe[Loaded], key_columns: Mapping[str, str] | None = None
    ) -> None:
        self._store, self._recipe, self._key_columns = store, recipe, key_columns or {}
        self._folder = store.layout.root / "indexes" / recipe.name
        self._held: tuple[Backlog, Loaded] | None = None
        self._updating = threading.Lock()

    def current(self, is_untouched: Callable[[Loaded, Set[str]], bool] | None = None) -> Loaded | None:
        """The index of the tables as they are now, or None if it is out of date and cannot be written.

        An older one serves if `is_untouched` finds that the read depends on no key that was committed since.
        """
        if held := self._held:
            named = held[0].named()
            if named is not None and (not named or (is_untouched and is_untouched(held[1], named))):
                return held[1]
        with self._updating:
            if (held := self._held) and held[0].named() == set():
                return held[1]
            layout = self._store.layout
            versions = {
                name: number for name, number in layout.versions().items() if name in self._recipe.tables
            }
            last = {name: versions.get(name, -1) for name in self._recipe.tables}
            backlog = None if layout.storage.tables else Backlog(layout, last, self._key_columns)
            try:
                loaded = self._bring_up_to(versions)
            except OSError:
                return None
            self._held = (backlog, loaded) if backlog else None
            return loaded

    def _bring_up_to(self, versions: dict[str, int]) -> Loaded:
        layout = self._store.layout
        for name in versions:
            layout.check_log(name)
        code = digest(catalog.version(), source_digest("features.online", "features.dataset"))
        state = digest(
            code, {name: layout.commit_file(name, at).read_bytes().hex() for name, at in versions.items()}
        )
        with suppress(OSError, ValueError, LookupError):
            if (stored := self._manifest())["state"] == state:
                return self._load(stored)
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._store.lock("indexes"):
            snapshot = verified(layout, self._store.snapshot(versions), versions)
            try:
                old = self._manifest()
                self._load(old)
                manifest = (
                    old if old["state"] == state else old["code"] == code and self._layered(snapshot, old)
                )
            except (FileNotFoundError, ValueError, LookupError):
                manifest = None
            if not manifest:
                with snapshot.connect() as db:
                    layer, size = self._write(db, None)
                manifest = {"code": code, "layers": [layer], "size": size, "files": snapshot.files}
            write_atomically(self._folder / "manifest.json", json.dumps(manifest | {"state": state}))
            for unused in self._folder.iterdir():
                if _LAYER_NAME.fullmatch(unused.name) and unused.name not in manifest["layers"]:
                    shutil.rmtree(unused, ignore_errors=True)  # a reader that has it mapped keeps its pages
            return self._load(manifest)

    def _layered(self, snapshot: Snapshot, old: dict[str, Any]) -> dict[str, Any] | None:
        """Writes the changes as a layer over the base, and returns the new record of the index.

        Returns None if a file of the base has been replaced, or if too much has changed.
        """
        then = {name: {Path(file).name for file in files} for name, files in old["files"].items()}
        now = {name: {Path(file).name: file for file in files} for name, files in snapshot.files.items()}
        if snapshot.unreadable or any(files - now.get(name, {}).keys() for name, files in then.items()):
            return None
        new = {
            name: [files[each] for each in files.keys() - then.get(name, ())] for name, files in now.items()
        }
        with snapshot.connect() as db:
            keys = self._recipe.changed(
                db, {name: catalog.parquet_files(files, True) for name, files in new.items() if files}
            )
            if keys is None or len(keys) > _CHANGES_ALWAYS_LAYERED + _SHARE_THAT_REBUILDS * old["size"]:
                return None
            return old | {"layers": [self._write(db, keys)[0], old["layers"][-1]]}

    def _write(self, db: DuckDBPyConnection, keys: list[str] | None) -> tuple[str, int]:
        (folder := self._folder / uuid.uuid4().hex).mkdir()
        return folder.name, self._recipe.write(db, folder, keys)

    def _manifest(self) -> dict[str, Any]:
        return dict(json.loads((self._folder / "manifest.json").read_bytes()))

    def _load(self, manifest: Mapping[str, Any]) -> Loaded:
        return self._recipe.load([self._folder / name for name in manifest["layers"]])


def write_arrow(path: Path, table: pa.Table) -> None:
    """Writes an Arrow file of one batch, so that each column is contiguous when it is mapped."""
    with pa.ipc.new_file(str(path), table.schema) as file:
        file.write_batch(pa.record_batch([column.combine_chunks() for column in table.columns], table.schema))


def map_arrow(path: Path) -> pa.RecordBatch:
    return pa.ipc.open_file(map_bytes(path)).get_batch(0)


def map_bytes(path: Path) -> pa.Buffer:
    with pa.memory_map(str(path)) if _MAPS_FILES else pa.OSFile(str(path)) as file:
        return file.read_buffer()
