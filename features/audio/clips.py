"""Vectors for audio files that are no playlist's tracks, stored by the files' contents."""

import hashlib
import logging
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from linernotes.features.audio.interface import AudioEncoder
from linernotes.features.audio.streaming import embed_clips, file_clip
from linernotes.features.vectors.rows import Keyed, store_new_vectors
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import CLIP_EMBEDDINGS

log = logging.getLogger("linernotes")


def embed_files(
    store: Store, encoder: AudioEncoder, files: Collection[Path], workers: int
) -> tuple[dict[Path, np.ndarray], int]:
    """The vector of each usable file, and how many had to be computed."""
    hashes = {file: _sha256(file) for file in files}
    by_hash = {hashed: file for file, hashed in hashes.items()}

    def embed(new: list[str]) -> Keyed:
        return usable_vectors({hashed: by_hash[hashed] for hashed in new}, encoder, workers)

    computed = store_new_vectors(store, CLIP_EMBEDDINGS, encoder, by_hash, embed)
    query = """SELECT file_hash, embedding::FLOAT[] AS embedding FROM clip_embeddings
        WHERE encoder_version = ? AND file_hash IN (SELECT unnest(?))"""
    with store.connect() as db:
        found = db.sql(query, params=[encoder.version, list(by_hash)]).to_arrow_table()
    vectors = dict(zip(found["file_hash"].to_pylist(), found["embedding"].to_numpy(), strict=True))
    return {file: vectors[hashed] for file, hashed in hashes.items() if hashed in vectors}, computed


def usable_vectors(files: Mapping[str, Path], encoder: AudioEncoder, workers: int) -> Keyed:
    """Yields each file's key and vector. A file that cannot be embedded is skipped, with a warning."""
    for outcome in embed_clips([file_clip(*pair) for pair in files.items()], encoder, workers):
        if outcome.embedding is None:
            log.warning("Skipped %s (%s): %s", files[outcome.key], outcome.status, outcome.detail)
        else:
            yield outcome.key, outcome.embedding


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
