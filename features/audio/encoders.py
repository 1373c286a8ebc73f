"""What an audio encoder is, and which one the settings choose."""

from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from pydantic import Field

from features.audio.msd_vgg import MsdVgg
from features.options import Options
from warehouse.layout import user_path


class AudioEncoder(Protocol):
    name: str
    version: str
    dimensions: int

    def load(self) -> None:
        """Fetches and loads the weights. Afterwards `embed` may be called from many threads."""

    def embed(self, waveform: np.ndarray) -> np.ndarray:
        """One vector for mono audio at 16 kHz. Raises `UnusableAudio` if it is too short."""


class AudioOptions(Options):
    """How audio becomes vectors."""

    encoder: Literal["msd-vgg"] = "msd-vgg"
    """msd-vgg is the paper's network."""
    weights: str = ""
    """The path of musicnn-0.1.0-py3-none-any.whl. If empty, pip downloads it to your cache folder."""
    workers: int = Field(default=0, ge=0, le=1024)
    """Clips embedded at once. 0 means one per core."""

    def build(self, home: Path) -> AudioEncoder:
        return MsdVgg(home / user_path(self.weights) if self.weights else None)
