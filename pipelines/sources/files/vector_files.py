"""Vectors with an id each, in Parquet or in NumPy's .npz: a user's own to import, or an audit's."""

import logging
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.tables import names_of
from linernotes.warehouse.catalog import parquet_files
from linernotes.warehouse.queries import literal, scalar, sql_file
from linernotes.warehouse.schema import Table
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TAG_EMBEDDINGS

log = logging.getLogger("linernotes")

MAX_DIMENSIONS = 65_536
MAX_BYTES_IN_MEMORY = 2**30
_VALUES_AT_ONCE = 2**25
_TABLES = {"track_id": AUDIO_EMBEDDINGS, "word": TAG_EMBEDDINGS}
_CLIP_IDS = ("ytid", "id", "track_id", "clip", "path")
_VECTORS = ("embedding", "mean")


def read_vectors(db: duckdb.DuckDBPyConnection, path: Path, encoder: str) -> Iterator[tuple[Table, pa.Table]]:
    """Checks a file's vectors, and then yields their table and their rows, in parts."""
    with _reading(path):
        key = _open(db, path, list(_TABLES))
        table = _TABLES[key]
        _check(
            db,
            path,
            f"SELECT {key}, embedding FROM stored.{table.name} WHERE encoder_version = {literal(encoder)}",
        )
        if zeros := scalar(
            db, "SELECT min(name) FROM given WHERE list_min(embedding) = 0 AND list_max(embedding) = 0"
        ):
            raise LinernotesError(
                f"{path}: the vector of {zeros} is all zeros: leave out a row that has none"
            )
        if key == "track_id":
            query = "SELECT count(*), min(name) FROM given ANTI JOIN tracks ON name = track_id"
            [(strays, stray)] = db.execute(query).fetchall()
            if strays:
                log.warning("%s: %d ids, such as %r, are of no stored track", path, strays, stray)
        length = scalar(db, "SELECT len(embedding) FROM given LIMIT 1")
        parts = db.sql(f"""SELECT name AS {key}, embedding, {length} AS dimensions,
            {literal(encoder)} AS encoder, encoder AS encoder_version,
            NULL::FLOAT[] AS tag_probabilities FROM given""")
    for batch in parts.to_arrow_reader(_VALUES_AT_ONCE // length):
        yield table, pa.Table.from_batches([batch])


def read_features(path: Path, id_column: str = "") -> dict[str, np.ndarray]:
    """An audit's vectors by clip id. A clip may have no vector, or the same one once per caption."""
    with _reading(path), duckdb.connect() as db:
        _open(db, path, list(dict.fromkeys(filter(None, [id_column, *_CLIP_IDS]))))
        _check_size(path, 4 * scalar(db, "SELECT coalesce(sum(len(embedding)), 0) FROM given"))
        distinct = db.sql(
            "SELECT DISTINCT * FROM given WHERE embedding IS NOT NULL ORDER BY name"
        ).to_arrow_table()
        db.execute("DROP VIEW given")
        db.register("given", distinct)
        _check(db, path, "FROM given LIMIT 0")
    return dict(zip(distinct["name"].to_pylist(), distinct["embedding"].to_numpy(), strict=True))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError, EOFError, ValueError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise LinernotesError(f"Cannot read {path} as vectors: {str(error).splitlines()[0]}") from error


def _open(db: duckdb.DuckDBPyConnection, path: Path, id_names: Sequence[str]) -> str:
    """Makes the view `given (name, embedding)`. Returns which of `id_names` the file has."""
    if path.suffix.lower() == ".npz":
        db.register(source := "arrays", _read_npz(path, id_names))
    else:
        source = parquet_files([str(path)])
    stored = db.sql(f"FROM {source}").columns
    (key, ids), (_, vectors) = (_choose(path, stored, wanted) for wanted in (id_names, _VECTORS))
    ids, vectors = ('"' + column.replace('"', '""') + '"' for column in (ids, vectors))
    if scalar(db, f"SELECT typeof({ids}) FROM {source} LIMIT 1") in ("FLOAT", "DOUBLE"):
        raise LinernotesError(
            f"{path}: `{key}` holds floating-point numbers, which round ids: save it as text"
        )
    # Tag words are looked up in lower case. `linernotes embed` writes paths, whose file names are the ids.
    name = {"word": "lower(trim({}))", "path": "parse_filename({}, true)"}.get(key, "trim({})")
    db.execute(f"""CREATE OR REPLACE TEMP VIEW given AS
        SELECT {name.format(f"{ids}::VARCHAR")} AS name, {vectors}::FLOAT[] AS embedding FROM {source}""")
    return key


def _read_npz(path: Path, id_names: Sequence[str]) -> pa.Table:
    with zipfile.ZipFile(path) as archive:
        sizes = {Path(member.filename).stem: member.file_size for member in archive.infolist()}
    ids, vectors = (_choose(path, list(sizes), wanted)[1] for wanted in (id_names, _VECTORS))
    _check_size(path, sizes[ids] + sizes[vectors])
    with np.load(path, allow_pickle=False) as arrays, np.errstate(over="ignore"):
        names, matrix = arrays[ids], arrays[vectors].astype(np.float32)
    if matrix.ndim != 2 or not matrix.size or names.shape != matrix.shape[:1]:
        raise LinernotesError(f"{path} should hold one vector for each id")
    names = names.astype(str) if names.dtype.kind == "S" else names
    return pa.table({ids: names, vectors: pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])})


def _choose(path: Path, stored: Sequence[str], wanted: Sequence[str]) -> tuple[str, str]:
    """The first of the wanted names that the file has, and how the file spells it."""
    found = dict(zip(names_of(stored, dict.fromkeys(wanted, ())), stored, strict=True))
    for name in wanted:
        if name in found:
            return name, found[name]
    raise LinernotesError(f"{path} needs one of {', '.join(wanted)}, and has only {', '.join(stored[:20])}")


def _check(db: duckdb.DuckDBPyConnection, path: Path, known: str) -> None:
    """Refuses the first bad vector of `given`. The query `known` gives those that it must agree with."""
    db.execute(f"CREATE OR REPLACE TEMP VIEW known (name, embedding) AS {known}")
    if fault := scalar(db, sql_file(__name__, "vector_faults"), MAX_DIMENSIONS):
        raise LinernotesError(f"{path}: {fault}")
    if not scalar(db, "SELECT count(*) FROM given"):
        raise LinernotesError(f"{path} holds no vectors")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES_IN_MEMORY:
        raise LinernotesError(
            f"{path} unpacks to more than {MAX_BYTES_IN_MEMORY >> 30} GiB: leave out what is not needed"
        )
