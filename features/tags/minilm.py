"""all-MiniLM-L6-v2, mean-pooled and normalised as its makers do: for any tag word, and for search."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np

from linernotes.features.text.transformer import Transformer
from linernotes.runtime.digest import digest
from linernotes.runtime.progress import progress

DIMENSIONS = 384
_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_TOKENS_OF_A_WORD, _TOKENS_OF_A_SENTENCE = 32, 64
_one_at_a_time = threading.Lock()  # the tokeniser cannot be shared between threads
_transformer = cache(Transformer)


class MiniLm:
    name = "minilm"
    dimensions = DIMENSIONS
    version = f"{name}@{digest(_MODEL, 'mean', 'normalised', _TOKENS_OF_A_WORD, 'float32', length=8)}"

    def embed(self, words: Sequence[str]) -> dict[str, np.ndarray | None]:
        return dict(zip(words, embed_texts(words, "Embedding tags", _TOKENS_OF_A_WORD), strict=True))


def embed_texts(texts: Sequence[str], doing: str, max_tokens: int = _TOKENS_OF_A_SENTENCE) -> np.ndarray:
    """A unit vector for each text. With no texts, no model is loaded."""
    distinct, vectors = list(dict.fromkeys(texts)), {}
    with _one_at_a_time, progress(doing, len(distinct), "texts") as bar:
        for each in _transformer(_MODEL, max_tokens).encode(distinct) if distinct else ():
            total = each.states.sum(axis=0)
            vectors[each.text] = total / np.linalg.norm(total)
            bar.update()
    return np.array([vectors[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)
