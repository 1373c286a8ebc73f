"""Finds a home's playlists by meaning, through an index that follows the tables."""

import threading
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.errors import LinernotesError
from linernotes.features.dataset.verifying import FEATURE_TABLES, verified
from linernotes.features.search.entries import SCHEMA, current_entries, recipe
from linernotes.features.search.ranking import Ranking
from linernotes.runtime.atomic import is_abandoned, replacing
from linernotes.runtime.digest import digest
from linernotes.warehouse.memos import commits
from linernotes.warehouse.store import Store

_LONGEST_TEXT = 1000
_READ = [name for name in FEATURE_TABLES if name != "tag_embeddings"]


class Searcher:
    """Searches playlists by text. Each search sees the tables as they are then. Threads may share one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._file = store.layout.root / "indexes" / "search" / "playlists.parquet"
        self._lock = threading.Lock()
        self._entries: pa.Table | None = None
        self._ranking: tuple[str, Ranking] | None = None

    def search(self, text: str, k: int = 10) -> pa.Table:
        """The `k` best playlists, the best first: `source`, `playlist_id`, `title` and `similarity`."""
        if not isinstance(text, str) or not text.strip():
            raise LinernotesError('There is no text to search for: give some words, such as "sunday jazz"')
        if len(text) > _LONGEST_TEXT:
            raise LinernotesError(f"The text to search for is longer than {_LONGEST_TEXT:,} characters")
        ranking = self.ranking()
        text = text.encode(errors="replace").decode()  # a command line may hold bytes that are no text
        scores = ranking.similarities(text) if ranking.playlists.num_rows else np.zeros(0)
        best = np.argsort(-scores, kind="stable")[:k]
        return ranking.playlists.take(best).append_column("similarity", pa.array(scores[best], pa.float64()))

    def ranking(self) -> Ranking:
        """The ranking of today's playlists, rebuilt if the tables have changed."""
        with self._lock:
            versions = self._store.layout.versions()
            state = digest(recipe(), commits(self._store.layout, _READ, versions))
            if self._ranking is None or self._ranking[0] != state:
                self._ranking = state, Ranking(self._entries_at(versions, state))
            return self._ranking[1]

    def _entries_at(self, versions: Mapping[str, int], state: str) -> pa.Table:
        entries, saved_state = self._load()
        if saved_state != state:
            with verified(self._store.layout, self._store.snapshot(versions), _READ).connect() as db:
                entries = current_entries(db, entries if self._entries is None else self._entries)
            self._save(entries, state)
        self._entries = entries
        return entries

    def _load(self) -> tuple[pa.Table, str]:
        """The saved entries and their state. Both are empty if the file is missing or damaged."""
        with suppress(OSError, ValueError, KeyError, pa.ArrowException):
            with pq.ParquetFile(self._file, page_checksum_verification=True) as file:
                saved = file.read()
            return saved.cast(SCHEMA), (saved.schema.metadata or {})[b"state"].decode()
        return SCHEMA.empty_table(), ""

    def _save(self, entries: pa.Table, state: str) -> None:
        with suppress(OSError, pa.ArrowException):
            if b"state" not in (pq.read_schema(self._file).metadata or {}):
                return  # the file is the user's own
        with suppress(OSError):  # in a read-only home, the index lives in memory
            self._file.parent.mkdir(parents=True, exist_ok=True)
            for scratch in filter(is_abandoned, self._file.parent.glob(f".{self._file.name}.*")):
                scratch.unlink()
            with replacing(self._file) as scratch:
                stamped = entries.replace_schema_metadata({"state": state})
                pq.write_table(stamped, scratch, write_page_checksum=True, use_dictionary=False)
