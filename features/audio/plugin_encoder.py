"""A user's own audio encoder: a class with `embed(waveform)`."""

from threading import Lock
from typing import Any

import numpy as np

from linernotes.features.audio.decoding import UnusableAudio
from linernotes.features.audio.interface import Embedding
from linernotes.runtime.plugins import make_plugin, plugin_version, raised

ENCODER_FAILED = "encoder_failed"
_one_at_a_time = Lock()  # a user's class need not be safe in threads


class PluginEncoder:
    can_embed = True

    def __init__(self, name: str) -> None:
        self.name, self.version = name, plugin_version(name)
        self.dimensions = 0  # until its vectors show it
        self._own: Any = None

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the user's encoder out, since another machine makes its own."""
        return vars(self) | {"_own": None}

    def load(self) -> None:
        if self._own is None:
            self._own = make_plugin(self.name, "audio encoder", "embed(waveform)")

    def embed(self, waveform: np.ndarray) -> Embedding:
        self.load()
        try:
            with _one_at_a_time:
                given = self._own.embed(waveform.copy())
                vector = _as_vector(given)
        except (Exception, SystemExit) as error:
            raise UnusableAudio(ENCODER_FAILED, raised(self.name, error)) from error
        if vector is None:
            raise UnusableAudio(
                ENCODER_FAILED, f"{self.name} returned no flat vector of finite numbers, not all zero"
            )
        return Embedding(vector)


def _as_vector(given: Any) -> np.ndarray | None:
    try:
        vector = np.asarray(given).astype(np.float32, casting="same_kind")
    except (TypeError, ValueError):
        return None
    return vector if vector.ndim == 1 and np.isfinite(vector).all() and vector.any() else None
