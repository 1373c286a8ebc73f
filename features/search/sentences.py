"""Turns texts into vectors of length 1, with all-MiniLM-L6-v2."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np

from linernotes.features.text.transformer import Transformer
from linernotes.runtime.progress import progress

DIMENSIONS = 384
_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_TOKENS = 64
_TEXTS_AT_ONCE = 64
_one_at_a_time = threading.Lock()  # the tokeniser cannot be shared between threads


def embed(texts: Sequence[str]) -> np.ndarray:
    """A unit vector for each text."""
    distinct, vectors = sorted(set(texts), key=lambda text: (len(text), text)), {}
    with progress("Indexing playlists", len(distinct), "texts") as bar:
        for start in range(0, len(distinct), _TEXTS_AT_ONCE):
            with _one_at_a_time:
                for each in _transformer().encode(distinct[start : start + _TEXTS_AT_ONCE]):
                    total = each.states.sum(axis=0)
                    vectors[each.text] = total / np.linalg.norm(total)
                    bar.update()
    return np.array([vectors[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)


@cache
def _transformer() -> Transformer:
    return Transformer(_MODEL, _MAX_TOKENS)
