"""Vectors for audio files that are no playlist's tracks, stored by the files' contents."""

import hashlib
import logging
from collections.abc import Collection
from pathlib import Path

import numpy as np

from linernotes.features.audio.analysis import Outcome
from linernotes.features.audio.interface import AudioEncoder
from linernotes.features.audio.streaming import embed_clips, file_clip
from linernotes.features.vectors.rows import vector_row
from linernotes.runtime.threads import commit_as_it_goes
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import CLIP_EMBEDDINGS

log = logging.getLogger("linernotes")


def embed_files(
    store: Store, encoder: AudioEncoder, files: Collection[Path], workers: int
) -> tuple[dict[Path, np.ndarray], int]:
    """The vector of each usable file, and how many had to be computed."""
    hashes = {file: _sha256(file) for file in files}
    stored = "FROM clip_embeddings WHERE encoder_version = ?"
    with store.connect() as db:
        known = set(scalar(db, f"SELECT list(file_hash) {stored}", encoder.version) or ())
    new = {hashed: file for file, hashed in hashes.items() if hashed not in known}

    def commit(outcomes: list[Outcome]) -> None:
        rows = []
        for outcome in outcomes:
            if outcome.embedding is None:
                log.warning("Skipped %s: %s", new[outcome.key], outcome.detail)
            else:
                rows.append(vector_row(encoder, outcome.embedding, file_hash=outcome.key))
        store.append(CLIP_EMBEDDINGS, CLIP_EMBEDDINGS.rows(rows))

    commit_as_it_goes(embed_clips([file_clip(*pair) for pair in new.items()], encoder, workers), commit)
    with store.connect() as db:
        found = db.sql(
            f"SELECT file_hash, embedding::FLOAT[] AS embedding {stored} AND file_hash IN (SELECT unnest(?))",
            params=[encoder.version, list(hashes.values())],
        ).to_arrow_table()
    vectors = dict(zip(found["file_hash"].to_pylist(), found["embedding"].to_numpy(), strict=True))
    usable = {file: vectors[hashed] for file, hashed in hashes.items() if hashed in vectors}
    return usable, len(new.keys() & vectors.keys())


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
