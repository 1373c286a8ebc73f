"""Models that are a torch network."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.captioners.stored_files import WEIGHTS_FILE
from linernotes.runtime.hardware import pick_device


class NeuralModel(CaptionModel):
    network: nn.Module

    batch_size = 32

    @property
    def device(self) -> torch.device:
        return next(iter(self.network.state_dict().values())).device

    def load_weights(self, folder: Path) -> None:
        self.network.load_state_dict(load_file(folder / WEIGHTS_FILE), assign=True)

    def move_to(self, device: str) -> None:
        self.network.to(pick_device(device))

    @torch.inference_mode()
    def write_batch(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        self.network.eval()
        return self.write(playlists, count)


class LearningModel(NeuralModel):
    """A model that is trained by gradient descent."""

    @abstractmethod
    def loss(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        """Mean cross-entropy per token, and the number of tokens."""
