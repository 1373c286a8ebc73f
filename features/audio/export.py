"""Embeds audio files into a Parquet file, outside any table."""

import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.errors import LinernotesError
from linernotes.features.audio.clips import usable_vectors
from linernotes.features.audio.interface import AudioEncoder
from linernotes.features.audio.streaming import audio_files
from linernotes.runtime.atomic import replacing


def embed_to_parquet(
    paths: Sequence[Path], out: Path, encoder: AudioEncoder, workers: int
) -> tuple[int, int]:
    """Embeds audio files into a Parquet file. Returns how many were embedded and how many skipped."""
    if out.suffix.lower() not in (".parquet", ".pq") or not out.parent.is_dir():
        raise LinernotesError(f"Cannot write {out}: name a .parquet file in a folder that exists")
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise LinernotesError(f"There is no file or folder {path}")
        files += audio_files(path) if path.is_dir() else [path]
    # Parquet holds only UTF-8, and a file's name need not be.
    named = {os.fsencode(file).decode(errors="backslashreplace"): file for file in files}
    vectors = dict(usable_vectors(named, encoder, workers))
    if not vectors:
        raise LinernotesError(f"Found no usable audio in {', '.join(map(str, paths))}")
    embeddings = pa.array(vectors.values(), pa.list_(pa.float32(), encoder.dimensions))
    table = pa.table({"path": list(vectors), "embedding": embeddings}, metadata={"encoder": encoder.version})
    with replacing(out) as scratch:
        pq.write_table(table, scratch)
    return len(vectors), len(named) - len(vectors)
