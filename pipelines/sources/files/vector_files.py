"""Vectors of the user's own, in Parquet: `embedding`, and `track_id` for audio or `word` for tags."""

import logging
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.csv_tables import names_of
from linernotes.warehouse.catalog import parquet_files
from linernotes.warehouse.queries import literal, scalar, sql_file
from linernotes.warehouse.schema import Table
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TAG_EMBEDDINGS

log = logging.getLogger("linernotes")

MAX_DIMENSIONS = 65_536
_VALUES_AT_ONCE = 2**25
_TABLES = {"track_id": AUDIO_EMBEDDINGS, "word": TAG_EMBEDDINGS}


def read_vectors(db: duckdb.DuckDBPyConnection, path: Path, encoder: str) -> Iterator[tuple[Table, pa.Table]]:
    """Their table and their rows, in parts, once all are checked against the stored ones."""
    source = parquet_files([str(path)])
    try:
        stored = db.sql(f"FROM {source}").columns
        found = dict(zip(names_of(stored, dict.fromkeys([*_TABLES, "embedding"], ())), stored, strict=True))
        key = next((name for name in _TABLES if name in found), None)
        if key is None or "embedding" not in found:
            raise LinernotesError(f"{path} needs the columns embedding, and track_id or word")
        key_column, vector_column = ('"' + found[name] + '"' for name in (key, "embedding"))
        table = _TABLES[key]
        if scalar(db, f"SELECT typeof({key_column}) FROM {source} LIMIT 1") in ("FLOAT", "DOUBLE"):
            raise LinernotesError(
                f"{path}: `{key}` holds floating-point numbers, which round ids: save it as text"
            )
        # Tag words are looked up in lower case.
        name = f"trim({key_column}::VARCHAR)" if key == "track_id" else f"lower(trim({key_column}::VARCHAR))"
        db.execute(f"""CREATE OR REPLACE TEMP VIEW given AS
            SELECT {name} AS name, {vector_column}::FLOAT[] AS embedding FROM {source}""")
        db.execute(
            f"""CREATE OR REPLACE TEMP VIEW known AS SELECT {key} AS name, embedding
            FROM stored.{table.name} WHERE encoder_version = {literal(encoder)}"""
        )
        if fault := scalar(db, sql_file(__name__, "vector_faults"), MAX_DIMENSIONS):
            raise LinernotesError(f"{path}: {fault}")
        [(count, length)] = db.execute("SELECT count(*), max(len(embedding)) FROM given").fetchall()
        if not count:
            raise LinernotesError(f"{path} holds no vectors")
        if key == "track_id":
            query = "SELECT count(*), min(name) FROM given ANTI JOIN tracks ON name = track_id"
            [(strays, stray)] = db.execute(query).fetchall()
            if strays:
                log.warning("%s: %d ids, such as %r, are of no stored track", path, strays, stray)
        parts = db.sql(f"""SELECT name AS {key}, embedding, {length} AS dimensions,
            {literal(encoder)} AS encoder, encoder AS encoder_version,
            NULL::FLOAT[] AS tag_probabilities FROM given""")
    except duckdb.Error as error:
        raise LinernotesError(f"Cannot read {path} as vectors: {str(error).splitlines()[0]}") from error
    for batch in parts.to_arrow_reader(_VALUES_AT_ONCE // length):
        yield table, pa.Table.from_batches([batch])
