"""What an audio encoder is, and which one the settings choose."""

from pathlib import Path
from typing import Annotated, Literal, Protocol

import numpy as np
from pydantic import Field

from linernotes.features.audio.interface import Embedding
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.vggish import HANDLE, Vggish
from linernotes.features.vectors.imported import PREFIX, ImportedAudio, encoder_choice
from linernotes.settings.section import Options
from linernotes.warehouse.layout import user_path


class AudioEncoder(Protocol):
    name: str
    version: str
    dimensions: int
    can_embed: bool

    def load(self) -> None:
        """Fetches and loads the weights. Afterwards `embed` may be called from many threads."""

    def embed(self, waveform: np.ndarray) -> Embedding:
        """For mono audio at 16 kHz. Raises `UnusableAudio` if it is too short."""


class AudioOptions(Options):
    """How audio becomes vectors."""

    encoder: Annotated[str, encoder_choice("msd-vgg", "msd-vgg-bf16", "vggish")] = "msd-vgg"
    """msd-vgg is the paper's network, and msd-vgg-bf16 the same in bfloat16, for hardware that has it.
    vggish needs the extra of that name. imported:NAME uses imported vectors.
    After a change, a run embeds what the new encoder lacks, and the old vectors stay."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where msd-vgg runs. Decoding always takes the CPU."""
    ray_address: str = ""
    """A Ray cluster that embeds a run's audio: auto, or HOST:PORT. It needs the extra `ray`."""
    weights: str = ""
    """The path of musicnn-0.1.0-py3-none-any.whl. If empty, pip downloads it to your cache folder."""
    vggish_model: str = HANDLE
    """A TensorFlow Hub handle, or the folder of a SavedModel."""
    workers: int = Field(default=0, ge=0, le=1024)
    """Clips embedded at once. 0 means one per core."""
    keep_audio: bool = False
    """Keep downloaded previews in the home's audio folder. Deezer's guidelines forbid this."""

    def build(self, home: Path) -> AudioEncoder:
        if self.encoder.startswith(PREFIX):
            return ImportedAudio(self.encoder)
        if self.encoder == "vggish":
            return Vggish(
                self.vggish_model if "://" in self.vggish_model else home / user_path(self.vggish_model)
            )
        wheel = home / user_path(self.weights) if self.weights else None
        return MsdVgg(wheel, self.device, bfloat16=self.encoder == "msd-vgg-bf16")
