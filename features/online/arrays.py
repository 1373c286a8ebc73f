"""What the indexes' layers are made of: a lookup of ids, and lists of facts that hold for a span of time."""

from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linernotes.features.online.index import map_arrow, write_arrow

NOW = 2**62
"""A time after every other, in microseconds."""


def _hashes(ids: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, ids)), np.uint32, len(ids))


class Lookup:
    """Finds the row of an id, by a sorted list of hashes."""

    def __init__(self, folder: Path, ids: pa.Array) -> None:
        self._hashes, self._rows = (
            column.to_numpy() for column in map_arrow(folder / "lookup.arrow").columns
        )
        self._ids = ids

    @staticmethod
    def write(folder: Path, ids: Sequence[str]) -> None:
        order = np.argsort(hashes := _hashes(ids))
        write_arrow(folder / "lookup.arrow", pa.table({"hash": hashes[order], "row": order}))

    def row(self, wanted: str) -> int:
        """The row of an id, or -1 if there is none."""
        at = self._hashes.searchsorted(hashed := np.uint32(crc32(wanted.encode())))
        while at < len(self._hashes) and self._hashes[at] == hashed:
            if self._ids[row := int(self._rows[at])].as_py() == wanted:
                return row
            at += 1
        return -1

    def rows(self, wanted: Sequence[str], as_array: pa.Array) -> np.ndarray:
        if not len(self._rows):
            return np.full(len(wanted), -1)
        hashes = _hashes(wanted)
        order, at = hashes.argsort(), np.empty(len(hashes), np.intp)  # a sorted search stays in cache
        at[order] = np.minimum(self._hashes.searchsorted(hashes[order]), len(self._rows) - 1)
        rows = np.where(is_hit := self._hashes[at] == hashes, self._rows[at], -1)
        if is_hit.any() and not (found := self._ids.take(self._rows[at])).equals(as_array):
            for clash in np.flatnonzero(pc.not_equal(found, as_array).to_numpy(False) & (rows >= 0)).tolist():
                rows[clash] = self.row(wanted[clash])
        return rows


class Facts:
    """For each row, its facts in order. A fact holds from `since` until just before `until`."""

    def __init__(self, lists: pa.LargeListArray) -> None:
        self._facts, self._offsets = pa.RecordBatch.from_struct_array(lists.values), lists.offsets.to_numpy()
        self._since, self._until = self._facts["since"].to_numpy(), self._facts["until"].to_numpy()

    def as_of(self, rows: np.ndarray, times: np.ndarray) -> pa.Array:
        """The facts of each row at its own time: a list of names, a map if they have values, or null."""
        starts, counts = self._offsets[rows], self._offsets[rows + 1] - self._offsets[rows]
        ends = np.cumsum(counts)
        at, when = (
            np.repeat(starts - ends + counts, counts) + np.arange(counts.sum()),
            np.repeat(times, counts),
        )
        holds = np.flatnonzero((self._since[at] <= when) & (when < self._until[at]))
        offsets = np.concatenate([[0], holds.searchsorted(ends)]).astype(np.int32)
        names, is_null = self._facts["name"].take(at[holds]), pa.array(np.diff(offsets) == 0)
        if "value" not in self._facts.schema.names:
            return pa.ListArray.from_arrays(offsets, names, mask=is_null)
        return pa.MapArray.from_arrays(offsets, names, self._facts["value"].take(at[holds]), mask=is_null)


def vector_lists(matrix: np.ndarray, present: np.ndarray) -> pa.Array:
    """The matrix's rows where `present`, and null elsewhere. The numbers are not copied."""
    offsets = np.concatenate([[0], np.cumsum(present) * matrix.shape[1]]).astype(np.int32)
    return pa.ListArray.from_arrays(
        offsets, matrix.reshape(-1), mask=None if present.all() else pa.array(~present)
    )
