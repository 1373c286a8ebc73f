"""What has been committed since an index was built, so that it can go on answering for all else."""

import os
import threading
from collections.abc import Mapping, Set

import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.warehouse.checksums import added_files
from linernotes.warehouse.layout import Layout

_MOST_KEYS = 100_000


class Backlog:
    def __init__(self, layout: Layout, versions: Mapping[str, int], key_columns: Mapping[str, str]) -> None:
        """`key_columns` names what each table's rows are about. Any other table may change anything."""
        self._layout, self._versions, self._key_columns = layout, dict(versions), key_columns
        self._keys: set[str] | None = set()
        self._reading = threading.Lock()
        self._probes = {name: self._probe(name) for name in versions}

    def named(self) -> Set[str] | None:
        """The keys that the commits up to now have named, or None if anything may have changed."""
        for name, (last, seen, following) in self._probes.items():
            # The last commit may be replaced from a backup, and the next one may appear.
            if _signature(last) != seen:
                return None
            if self._keys is not None and _signature(following):
                self._catch_up(name)
        return self._keys

    def _catch_up(self, name: str) -> None:
        with self._reading:
            while self._keys is not None and _signature(self._probes[name][2]):
                keys = self._named_by(name, self._versions[name] + 1, _MOST_KEYS - len(self._keys))
                # The keys go first, since other threads trust them as soon as the probe has moved.
                self._keys = None if keys is None else self._keys | keys
                self._versions[name] += 1
                self._probes[name] = self._probe(name)

    def _named_by(self, name: str, version: int, most: int) -> set[str] | None:
        """The keys of one commit, if it is sound and only adds a few rows."""
        checksums, column = self._layout.checksums(name), self._key_columns.get(name)
        try:
            record, actions = checksums.record(version), checksums.actions(version)
            if not (column and actions) or any("remove" in action for action in actions):
                return None
            files, keys = added_files(actions), set[str]()
            for file in files:
                with pq.ParquetFile(checksums.folder / file) as rows:
                    if len(keys) + rows.metadata.num_rows > most:
                        return None
                    keys.update(rows.read([column], use_threads=False)[column].to_pylist())
            is_damaged = any(checksums.mismatches(files, record or set()))
            return None if is_damaged or not checksums.is_commit_sound(version, record) else keys
        except (OSError, ValueError, LookupError, pa.ArrowException):
            return None

    def _probe(self, name: str) -> tuple[str, object, str]:
        last, following = (str(self._layout.commit_file(name, self._versions[name] + at)) for at in (0, 1))
        return last, _signature(last), following


def _signature(path: str) -> object:
    try:
        stat = os.stat(path)  # noqa: PTH116 - this is most of what a single read costs
    except FileNotFoundError:
        return None
    return stat.st_mtime_ns, stat.st_size
