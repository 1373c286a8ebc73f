"""Models that are a torch network."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.interface import CaptionModel, Drafts
from linernotes.models.captioners.stored_files import WEIGHTS_FILE
from linernotes.models.captioners.taken import Taken
from linernotes.runtime.hardware import pick_device
from linernotes.runtime.progress import progress

_PLAYLISTS_AT_ONCE = 32


class NeuralModel(CaptionModel):
    network: nn.Module

    @property
    def device(self) -> torch.device:
        return next(iter(self.network.state_dict().values())).device

    def load_weights(self, folder: Path) -> None:
        self.network.load_state_dict(load_file(folder / WEIGHTS_FILE), assign=True)

    def move_to(self, device: str) -> None:
        self.network.to(pick_device(device))

    def drafts(self, playlists: Sequence[PlaylistInputs], count: int, taken: Taken) -> Iterator[Drafts]:
        self.network.eval()
        with progress("Captioning", len(playlists), "playlists", leave=False) as bar:
            for start in range(0, len(playlists), _PLAYLISTS_AT_ONCE):
                batch = playlists[start : start + _PLAYLISTS_AT_ONCE]
                with torch.inference_mode():
                    written = self.write(batch, count)
                for playlist, ranked in zip(batch, written, strict=True):
                    yield playlist, list(dict.fromkeys(ranked))[:count], ""
                bar.update(len(batch))

    @abstractmethod
    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        """Up to `count` captions for each playlist, the best first."""


class LearningModel(NeuralModel):
    """A model that is trained by gradient descent."""

    @abstractmethod
    def loss(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        """Mean cross-entropy per token, and the number of tokens."""
