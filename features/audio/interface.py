"""What an audio encoder gives for one clip."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from linernotes.features.audio.decoding import UnusableAudio

if TYPE_CHECKING:
    from linernotes.features.audio.encoders import AudioEncoder


@dataclass(frozen=True)
class Embedding:
    vector: np.ndarray
    tag_probabilities: np.ndarray | None = None
    """In the order of the view `audio_tag_names`."""


def embed_waveform(encoder: "AudioEncoder", waveform: np.ndarray) -> Embedding:
    with np.errstate(over="ignore", invalid="ignore"):
        embedding = encoder.embed(waveform)
    if not np.isfinite(embedding.vector).all():
        raise UnusableAudio("undecodable", "its samples are far outside the range of sound")
    return embedding
