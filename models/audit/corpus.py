"""The captions of one audit, as its analyses read them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

FEWEST_CAPTIONS = 5
"""An author with fewer cannot be split into training and test rows."""
FEWEST_TO_TRUST = 100
MOST_AUTHORS = 20


def studied_authors(authors: Iterable[str]) -> list[str]:
    """The authors with enough captions to be studied, the largest first. Takes each caption's author."""
    ranked = sorted(Counter(authors).items(), key=lambda pair: (-pair[1], pair[0]))
    return [author for author, count in ranked[:MOST_AUTHORS] if count >= FEWEST_CAPTIONS]


@dataclass(frozen=True)
class Corpus:
    """Arrays with a row per caption."""

    positions: np.ndarray
    authors: np.ndarray
    items: np.ndarray
    """What the caption describes. Several captions may describe one item."""
    text: np.ndarray
    music: np.ndarray
    """Of no columns, unless every row has a vector."""
    basis: str | None
    """What `music` was made from: audio or tags."""


def read_corpus(db: DuckDBPyConnection, audit: str, text_encoder: str, with_music: bool) -> Corpus | None:
    """The studied authors' rows, or only those with music. None if too few authors or items remain."""
    rows = db.sql(
        """SELECT position, annotator, item_id, music_basis, music, embedding::FLOAT[] AS text
        FROM audit_captions JOIN text_embeddings ON text = caption AND encoder_version = $2
        WHERE audit = $1 AND (music IS NOT NULL OR NOT $3) ORDER BY item_id, annotator, caption""",
        params=[audit, text_encoder, with_music],
    ).to_arrow_table()
    authors = rows["annotator"].to_pylist()
    if len(studied := set(studied_authors(authors))) < 2:
        return None
    rows = rows.filter([author in studied for author in authors])
    if len(rows["item_id"].unique()) < FEWEST_CAPTIONS:
        return None
    return Corpus(
        rows["position"].to_numpy(),
        rows["annotator"].to_numpy(),
        rows["item_id"].to_numpy(),
        np.stack(rows["text"].to_numpy()),
        np.stack(rows["music"].to_numpy()) if with_music else np.empty((rows.num_rows, 0)),
        rows["music_basis"][0].as_py() if with_music else None,
    )
