"""Captions as vectors: BERT's last hidden state at [CLS], computed once per distinct text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from linernotes.features.text.transformer import Transformer
from linernotes.features.vectors.rows import store_new_vectors
from linernotes.runtime.digest import digest
from linernotes.runtime.progress import progress
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import TEXT_EMBEDDINGS

_MAX_TOKENS = 512


class TextEncoder:
    def __init__(self, name: str) -> None:
        self.name = name
        files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        self.version = f"{Path(name).name}@{digest(name, stamps, 'cls', _MAX_TOKENS, 'float32', length=8)}"

    def embed(self, texts: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        with progress("Embedding captions", len(texts), "captions") as bar:
            for each in Transformer(self.name, _MAX_TOKENS).encode(texts) if texts else ():
                yield each.text, each.states[0].copy()
                bar.update()


def embed_new_texts(store: Store, encoder: TextEncoder, texts: Sequence[str]) -> int:
    """Stores a vector for each new text, and returns how many."""
    return store_new_vectors(store, TEXT_EMBEDDINGS, encoder, sorted(texts), encoder.embed)
