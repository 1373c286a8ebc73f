"""What an audio encoder is, and what it gives for one clip."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Embedding:
    vector: np.ndarray
    tag_probabilities: np.ndarray | None = None
    """In the order of the view `audio_tag_names`."""


class AudioEncoder(Protocol):
    name: str
    version: str
    dimensions: int
    can_embed: bool

    def load(self) -> None:
        """Fetches and loads the weights. Afterwards `embed` may be called from many threads."""

    def embed(self, waveform: np.ndarray) -> Embedding:
        """Embeds mono audio at 16 kHz. Raises `UnusableAudio` if it is too short."""
