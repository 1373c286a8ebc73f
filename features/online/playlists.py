"""The features of playlists, read from an index. Their audio vectors are in the index of tracks."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from linernotes.features.dataset.inputs import EncoderVersions, list_inputs
from linernotes.features.online.arrays import Lookup
from linernotes.features.online.index import map_arrow, write_arrow
from linernotes.features.online.narrowing import narrow_to_playlists, narrow_to_tracks
from linernotes.features.online.track_layers import TRACK_TABLES, changed_tracks
from linernotes.features.online.tracks import Tracks
from linernotes.runtime.digest import digest

_READ_OF_TRACKS = [name for name in TRACK_TABLES if name not in ("previews", "track_values")]
_VECTORS = pa.list_(pa.list_(pa.float32()))
_NO_VECTORS = pa.nulls(1, _VECTORS)


class _Layer:
    def __init__(self, folder: Path) -> None:
        self.rows, spans, words = (
            map_arrow(folder / f"{name}.arrow") for name in ("playlists", "spans", "words")
        )
        self.schema = self.rows.schema.append(pa.field("audio", _VECTORS)).append(pa.field("tags", _VECTORS))
        self.lookup = Lookup(folder, spans["playlist_id"])
        self.starts, self.ends = spans["start"].to_numpy(), spans["end"].to_numpy()
        self.words = {word: row for row, word in enumerate(words["word"].to_pylist())}
        self.word_vectors = (
            words["embedding"].flatten().to_numpy().reshape(len(self.words), -1 if self.words else 0)
        )


class Playlists:
    def __init__(self, layers: Sequence[Path]) -> None:
        self._layers = [_Layer(folder) for folder in layers]

    def features(self, ids: Sequence[str], source: str | None, tracks: Tracks) -> pa.Table:
        found = [self._row(layer, row, tracks) for each in ids for layer, row in self._find(each, source)]
        return pa.Table.from_batches(found, self._layers[0].schema)

    def _find(self, playlist_id: str, source: str | None) -> list[tuple[_Layer, int]]:
        for layer in self._layers:
            if (at := layer.lookup.row(playlist_id)) >= 0:
                rows = range(layer.starts[at], layer.ends[at])
                return [
                    (layer, row)
                    for row in rows
                    if source is None or source == layer.rows["source"][row].as_py()
                ]
        return []

    @staticmethod
    def _row(layer: _Layer, at: int, tracks: Tracks) -> pa.RecordBatch:
        row = layer.rows.slice(at, 1)
        audio = tracks.vectors(row["audio_track_ids"][0].values)
        tags = layer.word_vectors.take([layer.words[word] for word in row["tag_words"][0].as_py()], axis=0)
        return pa.RecordBatch.from_arrays(
            [*row.columns, _as_one_value(audio), _as_one_value(tags)], schema=layer.schema
        )


def _as_one_value(matrix: np.ndarray) -> pa.Array:
    """The matrix as an Arrow array of one list of vectors. Building it from buffers is ten times quicker."""
    count, width = matrix.shape
    if not count:
        return _NO_VECTORS
    numbers = pa.Array.from_buffers(pa.float32(), matrix.size, [None, pa.py_buffer(matrix)])
    starts, whole = np.arange(0, matrix.size + 1, width, dtype=np.int32), np.array([0, count], np.int32)
    vectors = pa.Array.from_buffers(
        _VECTORS.value_type, count, [None, pa.py_buffer(starts)], children=[numbers]
    )
    return pa.Array.from_buffers(_VECTORS, 1, [None, pa.py_buffer(whole)], children=[vectors])


class PlaylistRecipe:
    tables: Sequence[str] = (*_READ_OF_TRACKS, "playlist_snapshots", "tag_embeddings")

    def __init__(self, encoders: EncoderVersions) -> None:
        self.encoders, self.name = encoders, f"playlists-{digest(astuple(encoders))}"

    def changed(self, db: DuckDBPyConnection, new_rows: Mapping[str, str]) -> list[str] | None:
        if words := new_rows.get("tag_embeddings"):
            if self.encoders.audio_tags:  # any track may have the word
                return None
            tags = [
                f"SELECT subject FROM stored.tags WHERE list_has_any(words, (SELECT list(word) FROM {words}))"
            ]
            tags += [f"SELECT subject FROM {new_rows['tags']}"] if "tags" in new_rows else []
            new_rows = {**new_rows, "tags": f"({' UNION '.join(tags)})"}
        if (tracks := changed_tracks(db, new_rows)) is None:
            return None
        db.register("changed", pa.table({"track_id": pa.array(tracks, pa.string())}))
        query = """SELECT DISTINCT playlist_id
            FROM (SELECT playlist_id, unnest(track_ids) AS track_id FROM stored.playlist_snapshots)
            SEMI JOIN changed USING (track_id)"""
        if snapshots := new_rows.get("playlist_snapshots"):
            query += f" UNION SELECT playlist_id FROM {snapshots}"
        return db.sql(query).to_arrow_table()[0].to_pylist()

    def write(self, db: DuckDBPyConnection, folder: Path, keys: list[str] | None) -> int:
        """Writes a layer of playlists. One that has gone gets an empty span, which hides it in the base."""
        if keys is not None:
            narrow_to_tracks(db, narrow_to_playlists(db, keys), vectors=False)
        db.register("inputs", list_inputs(db, "playlists", self.encoders))
        rows = db.sql("""SELECT source, playlist_id, title, description, observed_at, track_ids,
                inputs.* EXCLUDE (source, playlist_id, inputs_hash)
            FROM playlists JOIN inputs USING (source, playlist_id)
            ORDER BY playlist_id, source""").to_arrow_table()
        listed = np.array(rows["playlist_id"].to_pylist(), object)
        ids = sorted(set(listed if keys is None else keys))
        starts, ends = (listed.searchsorted(np.array(ids, object), side) for side in ("left", "right"))
        db.register("used", pa.table({"word": pc.unique(pc.list_flatten(rows["tag_words"]))}))
        query = """SELECT word, embedding::FLOAT[] AS embedding
            FROM tag_embeddings SEMI JOIN used USING (word) WHERE encoder_version = ?"""
        write_arrow(folder / "words.arrow", db.sql(query, params=[self.encoders.tags]).to_arrow_table())
        write_arrow(
            folder / "spans.arrow",
            pa.table({"playlist_id": pa.array(ids, pa.string()), "start": starts, "end": ends}),
        )
        write_arrow(folder / "playlists.arrow", rows)
        Lookup.write(folder, ids)
        return len(ids)

    def load(self, layers: Sequence[Path]) -> Playlists:
        return Playlists(layers)
