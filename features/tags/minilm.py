"""A tag encoder that knows any word: all-MiniLM-L6-v2, mean-pooled and normalised as its makers do."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from linernotes.features.text.transformer import Transformer
from linernotes.runtime.digest import digest
from linernotes.runtime.progress import progress

_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_TOKENS = 32


class MiniLm:
    name = "minilm"
    dimensions = 384
    version = f"{name}@{digest(_MODEL, 'mean', 'normalised', _MAX_TOKENS, 'float32', length=8)}"

    def embed(self, words: Sequence[str]) -> list[np.ndarray | None]:
        vectors = {}
        with progress("Embedding tags", len(words), "words") as bar:
            for each in self._transformer.encode(words) if words else ():
                total = each.states.sum(axis=0)
                vectors[each.text] = total / np.linalg.norm(total)
                bar.update()
        return [vectors[word] for word in words]

    @cached_property
    def _transformer(self) -> Transformer:
        return Transformer(_MODEL, _MAX_TOKENS)
