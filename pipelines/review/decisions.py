"""Stores an editor's decision, unless another's came first."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from filelock import Timeout

from linernotes.errors import LinernotesError
from linernotes.home import DELETING_FILE, Home
from linernotes.warehouse.checksums import added_files
from linernotes.warehouse.memos import commits
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import CAPTION_REVIEWS

Key = tuple[str, str, str]
"""A playlist's source and id, and a language."""
_KEY = ("source", "playlist_id", "language")
_key_of = itemgetter(*_KEY)


class DecidedMeanwhile(LinernotesError):
    pass


class Latest(NamedTuple):
    stored_at: datetime
    decision: str
    reviewer: str | None


@contextmanager
def deciding(home: Home, patience: float = -1) -> Iterator[None]:
    """Keeps out other editors, and deletions: a decision could bring purged text back.

    It waits `patience` seconds for them, or for ever. A deletion may itself wait for a training.
    """
    try:
        held = home.store.lock("delete").acquire(patience)
    except Timeout as error:
        raise LinernotesError("This was not stored, since a deletion is under way: try again") from error
    with held:
        if (home.path / DELETING_FILE).exists():
            raise LinernotesError("A deletion was interrupted: `linernotes status` finishes it")
        yield


class Decisions:
    """Each data file is read once, so a decision costs the same however many came before it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: tuple[dict[str, str], dict[str, dict[Key, Latest]]] = {}, {}
        """The commit that was read last, and its decisions by data file."""

    def latest(self, key: Key) -> Latest | None:
        layout, name = self._store.layout, CAPTION_REVIEWS.name
        (known, by_file), version = self._known, layout.version(name)
        if (commit := commits(layout, [name], {name: version})) != known:
            added = self._added_after(known, version)
            files = [*by_file, *added] if added else layout.data_files(name, version) if commit else []
            by_file = {file: by_file.get(file) or self._read(file) for file in files}
            self._known = commit, by_file
        return max((each[key] for each in by_file.values() if key in each), default=None)

    def record(self, key: Key, decision: dict[str, Any], seen: datetime | None) -> datetime:
        """Stores it if the latest one's time is still `seen`, and returns its time. Needs `deciding`."""
        if (latest := self.latest(key)) and latest.stored_at != seen:
            raise DecidedMeanwhile(
                f"{latest.reviewer or 'Someone else'} decided this playlist first ({latest.decision}), "
                "so yours was not stored"
            )
        row = decision | dict(zip(_KEY, key, strict=True))
        self._store.append(CAPTION_REVIEWS, CAPTION_REVIEWS.rows([row]))
        stored = self.latest(key)
        assert stored
        return stored.stored_at

    def _added_after(self, known: dict[str, str], version: int) -> list[str]:
        """The new files, if this version only adds them to the known one. Opening the table takes longer."""
        layout, name = self._store.layout, CAPTION_REVIEWS.name
        actions = layout.checksums(name).actions(version) or []
        with suppress(FileNotFoundError):  # another writer may have cleaned up the log
            if commits(layout, [name], {name: version - 1}) == known:
                return [] if any("remove" in action for action in actions) else added_files(actions)
        return []

    def _read(self, file: str) -> dict[Key, Latest]:
        with (self._store.layout.table(CAPTION_REVIEWS.name) / file).open("rb") as opened:
            rows = pq.ParquetFile(opened).read([*_KEY, *Latest._fields]).sort_by("stored_at").to_pylist()
        return {_key_of(row): Latest(*(row[name] for name in Latest._fields)) for row in rows}
