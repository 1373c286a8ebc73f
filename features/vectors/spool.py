"""Vectors in a temporary file, for reading a large set in any order without holding it."""

import tempfile
from collections.abc import Iterable
from itertools import count

import numpy as np
import pyarrow as pa


class Spool:
    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Writes the batches to a temporary file. Each has a column of names and one of vectors."""
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lives as long as this object
        self._starts: dict[str, int] = {}
        self._size = 0
        for batch in filter(len, batches):
            values = batch[1].flatten().to_numpy()
            self._size = values.nbytes // len(batch)
            self._starts.update(zip(batch[0].to_pylist(), count(self._file.tell(), self._size)))
            values.tofile(self._file)

    def __getitem__(self, name: str) -> np.ndarray:
        self._file.seek(self._starts[name])
        return np.frombuffer(self._file.read(self._size), np.float32)

    def close(self) -> None:
        self._file.close()
