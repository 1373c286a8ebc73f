"""What an audio encoder gives for one clip."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Embedding:
    vector: np.ndarray
    tag_probabilities: np.ndarray | None = None
    """In the order of the view `audio_tag_names`."""
