"""A user's own tag encoder: a class with `embed(words)`, which gives a vector or None for each word."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from linernotes.runtime.causes import one_line
from linernotes.runtime.plugins import make_plugin, plugin_version

log = logging.getLogger("linernotes")

_WORDS_AT_ONCE = 256
_FAULTS_NAMED = 5


class PluginTags:
    def __init__(self, name: str) -> None:
        self.name, self.version = name, plugin_version(name)
        self.dimensions = 0
        """The length of its vectors. 0 until one is seen."""

    def embed(self, words: Sequence[str]) -> dict[str, np.ndarray | None]:
        """The encoder's answer for each word. One on which it fails is left out, with a warning."""
        answers: dict[str, np.ndarray | None] = {}
        faults = []
        batches = [list(words[at : at + _WORDS_AT_ONCE]) for at in range(0, len(words), _WORDS_AT_ONCE)]
        for batch in batches:
            encoder = self._encoder
            try:
                answers |= dict(zip(batch, map(self._checked, encoder.embed(list(batch))), strict=True))
            except (Exception, SystemExit) as error:
                if len(batch) > 1:  # each word is then tried alone
                    batches.extend([word] for word in batch)
                else:
                    faults.append(f"{batch[0]!r} ({type(error).__name__}: {one_line(error)[:200]})")
        if faults:
            named = ", ".join(faults[:_FAULTS_NAMED])
            log.warning(
                "%s failed on %d of the words, which the next run tries again: %s",
                self.name,
                len(faults),
                named,
            )
        return answers

    def _checked(self, given: Any) -> np.ndarray | None:
        if given is None:
            return None
        vector = np.array(given, np.float32)
        if vector.ndim != 1 or not np.isfinite(vector).all() or not vector.any():
            raise ValueError("a vector should be a list of finite numbers, not all zero")
        self.dimensions = self.dimensions or len(vector)
        if len(vector) != self.dimensions:
            raise ValueError(f"the vector has {len(vector)} numbers, and the others have {self.dimensions}")
        return vector

    @cached_property
    def _encoder(self) -> Any:
        return make_plugin(self.name, "tag encoder", "embed(words)")
