"""Audio vectors by clip id, from Parquet or from NumPy's .npz."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.csv_tables import names_of

MAX_BYTES = 2**30
_IDS = ("ytid", "id", "track_id", "clip", "path")
_VECTORS = ("embedding", "mean")


def read_features(path: Path, id_column: str = "") -> dict[str, np.ndarray]:
    """A `path`, as `linernotes embed` writes it, counts as the file's name without its suffix."""
    id_names = list(dict.fromkeys(filter(None, [id_column, *_IDS])))
    try:
        name, ids, vectors = (_read_npz if path.suffix.lower() == ".npz" else _read_parquet)(path, id_names)
        with np.errstate(over="ignore"):
            matrix = np.stack(vectors).astype(np.float32)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, pa.ArrowException) as error:
        raise LinernotesError(f"Cannot read {path} as Parquet or .npz: {error}") from error
    except (ValueError, TypeError) as error:
        raise LinernotesError(
            f"{path} should hold vectors of numbers, all of one length ({error})"
        ) from error
    if matrix.ndim != 2 or not matrix.size or ids.shape != matrix.shape[:1]:
        raise LinernotesError(f"{path} should hold one vector for each id")
    if ids.dtype.kind == "f":
        raise LinernotesError(f"{path}: `{name}` holds floating-point numbers or gaps: save it as text")
    features: dict[str, np.ndarray] = {}
    for given, vector in zip(ids.astype(str).tolist(), matrix, strict=True):
        key = Path(given).stem if name.lower() == "path" else given.strip()
        if not np.isfinite(vector).all():
            raise LinernotesError(f"{path}: the vector of {key!r} holds a value that is not finite")
        if not np.array_equal(features.setdefault(key, vector), vector):
            raise LinernotesError(f"{path} has two different vectors for {key!r}")
    return features


def _read_npz(path: Path, id_names: Sequence[str]) -> tuple[str, np.ndarray, list[np.ndarray]]:
    with zipfile.ZipFile(path) as archive:
        sizes = {Path(member.filename).stem: member.file_size for member in archive.infolist()}
    ids, vectors = (_choose(path, list(sizes), wanted) for wanted in (id_names, _VECTORS))
    _check_size(path, sizes[ids] + sizes[vectors])
    with np.load(path, allow_pickle=False) as arrays:
        return ids, arrays[ids], list(arrays[vectors])


def _read_parquet(path: Path, id_names: Sequence[str]) -> tuple[str, np.ndarray, list[np.ndarray]]:
    with pq.ParquetFile(path) as file:
        ids, vectors = (_choose(path, file.schema_arrow.names, wanted) for wanted in (id_names, _VECTORS))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _check_size(path, 4 * sum(g.column(at).num_values for g in groups for at in range(g.num_columns)))
        table = file.read([ids, vectors])
    table = table.filter(table[vectors].is_valid())
    return ids, table[ids].to_numpy(), list(table[vectors].to_numpy())


def _choose(path: Path, stored: Sequence[str], wanted: Sequence[str]) -> str:
    found = dict(zip(names_of(stored, dict.fromkeys(wanted, ())), stored, strict=True))
    for name in wanted:
        if name in found:
            return found[name]
    raise LinernotesError(f"{path} needs one of {', '.join(wanted)}, and has only {', '.join(stored[:20])}")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise LinernotesError(
            f"{path} unpacks to more than {MAX_BYTES >> 30} GiB: keep the audited clips only"
        )
