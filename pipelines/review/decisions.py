"""Stores an editor's decision, unless another's came first."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow.parquet as pq

from linernotes.errors import LinernotesError
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import CAPTION_REVIEWS

Key = tuple[str, str, str]
"""A playlist's source and id, and a language."""
_READ = ["source", "playlist_id", "language", "stored_at", "decision", "reviewer"]


class DecidedMeanwhile(LinernotesError):
    pass


@dataclass(frozen=True, order=True)
class Latest:
    stored_at: datetime
    decision: str
    reviewer: str


class Decisions:
    """Each data file is read once, so a decision costs the same however many came before it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_file: dict[str, dict[Key, Latest]] = {}

    def latest(self, key: Key) -> Latest | None:
        layout, name = self._store.layout, CAPTION_REVIEWS.name
        files = layout.data_files(name) if layout.version(name) >= 0 else []
        self._by_file = by_file = {file: self._by_file.get(file) or self._read(file) for file in files}
        return max((each[key] for each in by_file.values() if key in each), default=None)

    def record(self, key: Key, decision: dict[str, Any], seen: datetime | None) -> datetime:
        """Stores it if `seen` is still the time of the latest one, and returns its own time.

        The caller holds the lock `delete`, which also keeps other editors out.
        """
        if (latest := self.latest(key)) and latest.stored_at != seen:
            raise DecidedMeanwhile(
                f"{latest.reviewer or 'Someone else'} decided this playlist first ({latest.decision}), "
                "so yours was not stored"
            )
        self._store.append(
            CAPTION_REVIEWS, CAPTION_REVIEWS.rows([dict(zip(_READ, key, strict=False)) | decision])
        )
        stored = self.latest(key)
        assert stored
        return stored.stored_at

    def _read(self, file: str) -> dict[Key, Latest]:
        with (self._store.layout.table(CAPTION_REVIEWS.name) / file).open("rb") as opened:
            rows = pq.ParquetFile(opened).read(_READ).sort_by("stored_at").to_pylist()
        return {
            (row["source"], row["playlist_id"], row["language"]): Latest(
                row["stored_at"], row["decision"], row["reviewer"] or ""
            )
            for row in rows
        }
