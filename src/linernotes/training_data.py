"""A training set whose vectors stay on disk until they are asked for."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, spool_audio, with_vectors
from linernotes.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from torch.utils.data import IterableDataset

Split = Literal["train", "validation", "test"]

# A fetch has a fixed cost, so one serves many batches.
_PLAYLISTS_PER_FETCH = 256


class TrainingData:
    """A fixed training set, from `FeatureStore`. Later refreshes change none of its rows."""

    def __init__(self, snapshot: Snapshot, encoders: EncoderVersions, listed: pa.Table) -> None:
        self._snapshot, self._encoders, self._listed = snapshot, encoders, listed

    def count(self, split: Split | None = None) -> int:
        return self._rows(split).num_rows

    def to_arrow(self, split: Split | None = None) -> pa.Table:
        """All of a split, or all splits, in memory."""
        with self._snapshot.connect() as db:
            return with_vectors(db, self._rows(split), self._encoders)

    def batches(
        self, split: Split | None = None, batch_size: int = 32, *, seed: int | None = None
    ) -> Iterator[pa.Table]:
        """Yields the rows of `to_arrow` a few at a time, shuffled if there is a seed."""
        return self._batches(split, batch_size, seed, 0, 1)

    def torch_dataset(
        self, split: Split | None = "train", batch_size: int = 32, *, seed: int | None = None
    ) -> "IterableDataset[dict[str, Any]]":
        """Batches of padded tensors with masks. Give it to a `DataLoader` with `batch_size=None`."""
        from linernotes.torch_batches import TorchBatches

        return TorchBatches(partial(self._batches, split, batch_size, seed))

    def _rows(self, split: Split | None) -> pa.Table:
        if split not in (None, "train", "validation", "test"):
            raise LinernotesError(f"There is no split {split!r}: the splits are train, validation and test")
        return self._listed if split is None else self._listed.filter(pc.field("split") == split)

    def _batches(
        self, split: Split | None, size: int, seed: int | None, worker: int, workers: int
    ) -> Iterator[pa.Table]:
        if size < 1:
            raise LinernotesError("batch_size must be at least 1")
        rows = self._rows(split)
        order = np.arange(rows.num_rows)
        if seed is not None:
            np.random.default_rng(seed).shuffle(order)
        mine = order[np.arange(len(order)) // size % workers == worker]
        per_fetch = size * max(1, _PLAYLISTS_PER_FETCH // size)
        with (
            self._snapshot.connect() as db,
            closing(spool_audio(db, rows.take(mine), self._encoders)) as spool,
        ):
            for start in range(0, len(mine), per_fetch):
                fetched = with_vectors(db, rows.take(mine[start : start + per_fetch]), self._encoders, spool)
                yield from (fetched.slice(at, size) for at in range(0, fetched.num_rows, size))
