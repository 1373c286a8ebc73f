"""A tag encoder that knows any word: all-MiniLM-L6-v2, mean-pooled and normalised as its makers do."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from linernotes.runtime.digest import digest
from linernotes.runtime.downloads import load_pretrained
from linernotes.runtime.progress import progress

_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH = 256
_MAX_TOKENS = 32


class MiniLm:
    name = "minilm"
    dimensions = 384
    version = f"{name}@{digest(_MODEL, 'mean', 'normalised', _MAX_TOKENS, 'float32', length=8)}"

    def embed(self, words: Sequence[str]) -> list[np.ndarray | None]:
        vectors: list[np.ndarray | None] = []
        with progress("Embedding tags", len(words), "words") as bar:
            for start in range(0, len(words), _BATCH):
                vectors.extend(self._embed_batch(list(words[start : start + _BATCH])))
                bar.update(len(vectors) - start)
        return vectors

    def _embed_batch(self, words: list[str]) -> np.ndarray:
        import torch

        tokenizer, network = self._parts
        tokens = tokenizer(words, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            states = network(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
            return torch.nn.functional.normalize(states.sum(dim=1), dim=-1).numpy()

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        return load_pretrained(AutoTokenizer, _MODEL), load_pretrained(AutoModel, _MODEL)
