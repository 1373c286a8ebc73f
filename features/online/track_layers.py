"""One layer of the index of tracks: how it is written from the views, and mapped into memory."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.online.arrays import NOW, Facts, Lookup, vector_lists
from linernotes.features.online.index import map_arrow, map_bytes, write_arrow
from linernotes.features.online.narrowing import SUBJECTS
from linernotes.warehouse.queries import sql_file

_BY_TRACK = ("tracks", "track_aliases", "track_values", "audio_embeddings", "previews")
TRACK_TABLES = ("deletions", "tags", *_BY_TRACK)
KEY_COLUMNS = dict.fromkeys(_BY_TRACK, "track_id") | {"tags": "subject"}
COLUMNS = [
    "track_id",
    "title",
    "artist",
    "album",
    "tags",
    "audio_status",
    "embedding",
    "tag_probabilities",
    "values",
    "value_providers",
]
_FACTS = ("tags", "values", "value_providers")
_VECTORS_AT_ONCE = 16_384


def changed_tracks(db: DuckDBPyConnection, new_rows: Mapping[str, str]) -> list[str] | None:
    """The tracks that new rows name or tag, and those that are matched to one of them. None for all."""
    if "deletions" in new_rows:
        return None
    parts = ["SELECT NULL::VARCHAR AS track_id WHERE false"]
    parts += [f"SELECT track_id FROM {new_rows[name]}" for name in _BY_TRACK if name in new_rows]
    if "tags" in new_rows:
        parts.append(f"""SELECT track_id
            FROM (SELECT track_id, {SUBJECTS} AS subject FROM stored.tracks)
            SEMI JOIN {new_rows["tags"]} USING (subject)""")
    query = f"""WITH named AS MATERIALIZED ({" UNION ".join(parts)})
        FROM named UNION SELECT track_id FROM stored.track_aliases WHERE same_as IN (FROM named)"""
    return db.sql(query).to_arrow_table()[0].to_pylist()


def write_layer(db: DuckDBPyConnection, folder: Path, version: str, ids: list[str] | None) -> int:
    """Writes a layer of these tracks, or of all, and returns its number of rows.

    Tracks with a vector come first, in the order of the matrix. The last row stands for unknown ids.
    """
    db.register("listed", pa.table({"track_id": pa.array(ids or [], pa.string())}))
    everyone = "SELECT track_id FROM stored.tracks UNION SELECT track_id FROM track_values"
    heard = _write_vectors(db, folder, version, "true" if ids is None else "track_id IN (FROM listed)")
    db.register("heard", heard.select(["track_id"]).append_column("row", pa.arange(0, heard.num_rows)))
    db.execute(f"""CREATE TEMP TABLE numbered AS SELECT *, true AS has_vector FROM heard UNION ALL
        SELECT track_id, {heard.num_rows - 1} + row_number() OVER (), false
        FROM ({everyone if ids is None else "FROM listed"} EXCEPT SELECT track_id FROM heard)""")
    rows = db.sql(sql_file(__name__, "track_rows")).to_arrow_table()
    Lookup.write(folder, rows["track_id"].to_pylist())
    unknown = pa.Table.from_pylist([{"audio_status": "unknown_track"}], rows.schema)
    rows = pa.concat_tables([rows, unknown])
    for name in ("tag_probabilities", "length"):
        rest = pa.nulls(rows.num_rows - heard.num_rows, heard[name].type)
        rows = rows.append_column(name, pa.chunked_array([*heard[name].chunks, rest]))
    every_row = np.arange(rows.num_rows)
    tags, values = (db.sql(sql_file(__name__, name), params=[NOW]).to_arrow_table() for name in _FACTS[:2])
    providers = values.drop_columns("value").rename_columns({"provider": "value"})
    for name, facts in zip(_FACTS, (tags, values.drop_columns("provider"), providers), strict=True):
        offsets = np.searchsorted(facts["row"].to_numpy(), np.arange(rows.num_rows + 1))
        fields = {each: facts[each].combine_chunks() for each in facts.column_names if each != "row"}
        lists = pa.LargeListArray.from_arrays(offsets, pa.record_batch(fields).to_struct_array())
        rows = rows.append_column(name, Facts(lists).as_of(every_row, np.full(rows.num_rows, NOW)))
        rows = rows.append_column(f"{name}_ever", lists)
    write_arrow(folder / "tracks.arrow", rows)
    return rows.num_rows


def _write_vectors(db: DuckDBPyConnection, folder: Path, version: str, condition: str) -> pa.Table:
    query = f"""SELECT track_id, tag_probabilities, embedding::FLOAT[] AS embedding FROM audio_embeddings
        WHERE encoder_version = ? AND {condition}"""
    batches = db.sql(query, params=[version]).to_arrow_reader(_VECTORS_AT_ONCE)
    schema = batches.schema.remove(2).append(pa.field("length", pa.float32()))
    kept = []
    with (folder / "vectors.f32").open("wb") as file:
        for batch in batches:
            matrix = batch["embedding"].flatten().to_numpy().reshape(batch.num_rows, -1)
            file.write(matrix)
            kept.append(
                pa.record_batch([*batch.columns[:2], np.sqrt(np.einsum("ij,ij->i", matrix, matrix))], schema)
            )
    return pa.Table.from_batches(kept, schema)


class TrackLayer:
    def __init__(self, folder: Path) -> None:
        stored = map_arrow(folder / "tracks.arrow")
        self.ids, self.same_as, self.subjects = stored["track_id"], stored["same_as"], stored["subjects"]
        self.lookup = Lookup(folder, self.ids)
        self.facts = {name: Facts(stored[f"{name}_ever"]) for name in _FACTS}
        self.n_vectors = stored.num_rows - stored["length"].null_count
        self.lengths = stored["length"][: self.n_vectors].to_numpy(False)
        numbers = np.frombuffer(map_bytes(folder / "vectors.f32"), np.float32)
        self.matrix = numbers.reshape(self.n_vectors, -1 if self.n_vectors else 0)
        embedding = vector_lists(self.matrix, np.arange(stored.num_rows) < self.n_vectors)
        self.rows = pa.Table.from_batches([stored.append_column("embedding", embedding).select(COLUMNS)])
        self.unknown_row = stored.num_rows - 1
