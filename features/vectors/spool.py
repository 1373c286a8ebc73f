"""Vectors in a temporary file, for reading a large set in any order without holding it."""

import tempfile
from collections.abc import Iterable

import numpy as np
import pyarrow as pa


class Spool:
    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Writes the batches to a temporary file. Each has a column of names and one of vectors."""
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lives as long as this object
        self._rows: dict[str, int] = {}
        self._size = 0
        for batch in batches:
            values = batch[1].flatten().to_numpy()
            self._size = values.nbytes // max(1, batch.num_rows) or self._size
            self._rows.update(
                zip(batch[0].to_pylist(), range(self._count, self._count + len(batch)), strict=True)
            )
            values.tofile(self._file)

    @property
    def _count(self) -> int:
        return self._file.tell() // self._size if self._size else 0

    def __getitem__(self, name: str) -> np.ndarray:
        self._file.seek(self._rows[name] * self._size)
        return np.frombuffer(self._file.read(self._size), np.float32)

    def close(self) -> None:
        self._file.close()
