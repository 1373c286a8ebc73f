"""The features of tracks, and the tracks that sound most like one, read from the index."""

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.online.arrays import vector_lists
from linernotes.features.online.narrowing import narrow_to_tracks
from linernotes.features.online.track_layers import (
    COLUMNS,
    TRACK_TABLES,
    TrackLayer,
    changed_tracks,
    write_layer,
)
from linernotes.runtime.digest import digest

_SIMILAR = pa.schema(
    dict.fromkeys(("track_id", "title", "artist"), pa.string()) | {"similarity": pa.float32()}
)
_MOST_LOOKED_UP = 1000  # for more ids than these, updating the index is quicker

Found = list[tuple[TrackLayer, np.ndarray, np.ndarray]]
"""For each layer: which of the ids it answers for, and their rows in it."""


class Tracks:
    def __init__(self, layers: Sequence[Path]) -> None:
        self._layers = [TrackLayer(folder) for folder in layers]
        self._dimensions = max(layer.matrix.shape[1] for layer in self._layers)

    def features(self, ids: Sequence[str], times: np.ndarray | None = None) -> pa.Table:
        """A row of features for each id. `times` has a time for each, in microseconds."""
        if len(ids) == 1 and times is None and (one := self._find_one(ids[0])):
            return one[0].rows.slice(one[1], 1)
        as_array = pa.array(ids, pa.string())
        found = self._find(ids, as_array)
        order = np.argsort(np.concatenate([positions for _, positions, _ in found])) if found[1:] else None

        def gathered(name: str) -> pa.Array:
            parts = [
                layer.facts[name].as_of(rows, times[positions])
                if times is not None and name in layer.facts
                else layer.rows[name].chunk(0).take(rows)
                for layer, positions, rows in found
            ]
            return parts[0] if order is None else pa.concat_arrays(parts).take(order)

        special = {"track_id": as_array, "embedding": vector_lists(*self._vectors(found, len(ids)))}
        return pa.table([special[name] if name in special else gathered(name) for name in COLUMNS], COLUMNS)

    def are_untouched(self, ids: Sequence[str], keys: Set[str], follow: bool = True) -> bool:
        """Whether no key is one of these tracks, its match, or anything on which either can have tags."""
        if len(ids) > _MOST_LOOKED_UP or not keys.isdisjoint(ids):
            return False
        for track_id in ids:
            if not (one := self._find_one(track_id)):
                return False
            subjects, match = one[0].subjects[one[1]].as_py(), follow and one[0].same_as[one[1]].as_py()
            if not keys.isdisjoint(subjects or ()) or (
                match and not self.are_untouched([match], keys, False)
            ):
                return False
        return True

    def vectors(self, ids: pa.Array) -> np.ndarray:
        """The audio vectors of those ids that have one."""
        *newer, base = self._layers
        listed = ids.to_numpy(zero_copy_only=False).tolist()
        if any(layer.lookup.rows(listed, ids).max(initial=-1) >= 0 for layer in newer):
            return self._vectors(self._find(listed, ids), len(ids))[0]
        rows = base.lookup.rows(listed, ids)
        return base.matrix.take(rows[(rows >= 0) & (rows < base.n_vectors)], axis=0)

    def similar(self, track_id: str, k: int) -> pa.Table | None:
        """The `k` nearest tracks by cosine, or None if the track has no vector. Matched tracks count once."""
        if not (one := self._find_one(track_id)) or one[1] >= one[0].n_vectors:
            return None
        own, row = one
        asked, itself = own.matrix[row] / own.lengths[row], {track_id, own.same_as[row].as_py()}
        nearest = [each for each in self._nearest(asked, k + 2) if each["track_id"] not in itself]
        nearest.sort(key=lambda each: (-each["similarity"], each["track_id"]))
        return pa.Table.from_pylist(nearest[:k], _SIMILAR)

    def _nearest(self, asked: np.ndarray, count: int) -> Iterator[dict]:
        for layer, passed_over in zip(self._layers, self._passed_over, strict=True):
            if layer.n_vectors:
                cosines = layer.matrix @ asked
                cosines /= layer.lengths
                cosines[passed_over] = -np.inf
                least = np.partition(cosines, -count)[-count] if len(cosines) > count else -np.inf
                rows = np.flatnonzero(cosines >= max(least, -2))
                named = layer.rows.select(_SIMILAR.names[:3]).take(rows)
                yield from named.append_column("similarity", pa.array(cosines[rows])).to_pylist()

    @cached_property
    def _passed_over(self) -> list[np.ndarray]:
        """For each layer, the rows that a search skips: matched tracks, and those in a newer layer."""
        passed = []
        for at, layer in enumerate(self._layers):
            rows = [np.flatnonzero(layer.same_as.is_valid().to_numpy(False))]
            rows += [
                layer.lookup.rows((ids := newer.ids[:-1]).to_pylist(), ids) for newer in self._layers[:at]
            ]
            passed.append((joined := np.concatenate(rows))[(joined >= 0) & (joined < layer.n_vectors)])
        return passed

    def _find_one(self, track_id: str) -> tuple[TrackLayer, int] | None:
        return next(
            ((layer, row) for layer in self._layers if (row := layer.lookup.row(track_id)) >= 0), None
        )

    def _find(self, ids: Sequence[str], as_array: pa.Array) -> Found:
        found, is_open = [], np.ones(len(ids), bool)
        for layer in self._layers:
            rows = layer.lookup.rows(ids, as_array)
            if layer is self._layers[-1]:
                rows[rows < 0] = layer.unknown_row
            positions = np.flatnonzero(is_open & (rows >= 0))
            is_open[positions] = False
            if len(positions) or layer is self._layers[-1]:
                found.append((layer, positions, rows[positions]))
        return found

    def _vectors(self, found: Found, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The vectors in the order asked, and which ids have one."""
        present = np.zeros(count, bool)
        for layer, positions, rows in found:
            present[positions] = rows < layer.n_vectors
        place = np.cumsum(present) - 1
        # Arrow's allocator reuses its pages, which spares the page faults of a large new array.
        memory = pa.allocate_buffer(4 * int(present.sum()) * self._dimensions)
        matrix = np.frombuffer(memory, np.float32).reshape(present.sum(), self._dimensions)
        for layer, positions, rows in found:
            heard = rows < layer.n_vectors
            if heard.any() and len(found) == 1:
                layer.matrix.take(rows[heard], axis=0, out=matrix, mode="clip")
            elif heard.any():
                matrix[place[positions[heard]]] = layer.matrix[rows[heard]]
        return matrix, present


class TrackRecipe:
    tables: Sequence[str] = TRACK_TABLES

    def __init__(self, audio_version: str) -> None:
        self.audio_version, self.name = audio_version, f"tracks-{digest(audio_version)}"

    def changed(self, db: DuckDBPyConnection, new_rows: Mapping[str, str]) -> list[str] | None:
        return changed_tracks(db, new_rows)

    def write(self, db: DuckDBPyConnection, folder: Path, keys: list[str] | None) -> int:
        if keys is not None:
            narrow_to_tracks(db, keys)
        return write_layer(db, folder, self.audio_version, keys)

    def load(self, layers: Sequence[Path]) -> Tracks:
        return Tracks(layers)
