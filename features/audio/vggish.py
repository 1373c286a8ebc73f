"""Google's 128-d AudioSet VGGish, through tensorflow-hub. It is not the network that the paper used."""

import hashlib
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from linernotes.errors import LinernotesError, missing_extra
from linernotes.features.audio.decoding import SAMPLE_RATE, UnusableAudio
from linernotes.features.audio.interface import Embedding
from linernotes.runtime.digest import digest
from linernotes.settings.encoders import VGGISH_HANDLE

_SAME_MODEL = "https://tfhub.dev/google/vggish/1"
_MIN_SAMPLES = 15_600  # one frame; for less, the reference code returns no rows


class Vggish:
    name = "vggish"
    dimensions = 128
    can_embed = True

    def __init__(self, location: Path | str = VGGISH_HANDLE) -> None:
        self._location = location
        self._model: Any = None
        self.version = f"{self.name}@{digest(_identity(location), 'soxr-hq', 'mean', length=8)}"

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the TensorFlow model out, since it cannot be sent. Another machine loads its own."""
        return vars(self) | {"_model": None}

    def load(self) -> None:
        if self._model is not None:
            return
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
        try:
            with warnings.catch_warnings(action="ignore"):
                import tensorflow_hub
        except ImportError as error:
            raise missing_extra("The vggish encoder", "vggish") from error
        try:
            model = tensorflow_hub.load(str(self._location))
            shape = tuple(model(np.zeros(_MIN_SAMPLES, np.float32)).shape)
        except Exception as error:  # TensorFlow's, urllib's and tarfile's errors share no base
            cause = str(error).partition("\n")[0]
            raise LinernotesError(
                f"Cannot load VGGish from {self._location} ({cause}): check `vggish_model` under [audio]"
            ) from error
        if shape != (1, self.dimensions):
            raise LinernotesError(
                f"{self._location} is not VGGish: it gives {shape} for one frame, not (1, 128)"
            )
        self._model = model

    def embed(self, waveform: np.ndarray) -> Embedding:
        if len(waveform) < _MIN_SAMPLES:
            raise UnusableAudio(
                "too_short", f"it lasts {len(waveform) / SAMPLE_RATE:.2f} s, and 1 s is needed"
            )
        self.load()
        # Decoding and resampling overshoot the range that the model takes.
        return Embedding(self._model(np.clip(waveform, -1, 1)).numpy().mean(axis=0))


def _identity(location: Path | str) -> object:
    """What identifies the weights: a handle, or the checksums of a folder's graph and index."""
    if isinstance(location, str):
        return VGGISH_HANDLE if location.rstrip("/") == _SAME_MODEL else location.rstrip("/")
    if not (location / "saved_model.pb").is_file():
        raise LinernotesError(f"`vggish_model` under [audio] is {location}, which holds no saved_model.pb")
    parts = (location / "saved_model.pb", location / "variables" / "variables.index")
    return [hashlib.sha256(part.read_bytes()).hexdigest() for part in parts if part.exists()]
