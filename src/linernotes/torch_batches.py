"""Arrow batches as padded tensors."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch.utils.data import IterableDataset, get_worker_info

from linernotes.features.dataset.artist_shares import N_ARTIST_SHARES

_TEXT_COLUMNS = ("source", "playlist_id", "caption", "masked_caption", "ranked_artists")


class TorchBatches(IterableDataset[dict[str, Any]]):
    def __init__(self, batches: Callable[[int, int], Iterator[pa.Table]]) -> None:
        """`batches` takes a worker's number and the number of workers, and gives that worker's share."""
        self._batches = batches

    def __iter__(self) -> Iterator[dict[str, Any]]:
        worker = get_worker_info()
        for batch in self._batches(worker.id, worker.num_workers) if worker else self._batches(0, 1):
            tensors = batch.select(_TEXT_COLUMNS).to_pydict()
            for name in ("audio", "tags"):
                tensors[name], tensors[f"{name}_mask"] = _padded(batch[name].combine_chunks())
            shares = batch["artist_shares"].to_pylist()
            tensors["artist_shares"] = torch.tensor([row or [0.0] * N_ARTIST_SHARES for row in shares])
            yield tensors


def _padded(sets: pa.Array) -> tuple[torch.Tensor, torch.Tensor]:
    """Pads sets of vectors to (playlists, longest, dimensions), with a mask that is True for real rows."""
    lengths = torch.tensor(sets.value_lengths().fill_null(0).to_pylist())
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    vectors = sets.flatten()
    dimensions = len(vectors[0]) if len(vectors) else 0
    padded = torch.zeros(*mask.shape, dimensions)
    padded[mask] = torch.from_numpy(np.array(vectors.flatten(), np.float32).reshape(len(vectors), dimensions))
    return padded, mask
