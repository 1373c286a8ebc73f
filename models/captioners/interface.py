"""What every model is: a playlist's inputs in, captions out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import ClassVar, Self

import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.hardware import pick_device
from linernotes.runtime.progress import progress
from linernotes.settings.models import ModelOptions

WEIGHTS_FILE = "model.safetensors"
_RECIPE_FILE = "linernotes.json"


class NothingToRead(LinernotesError):
    """No training playlist has an input of the kind that the model reads."""

    def __init__(self, options: ModelOptions) -> None:
        wanted = " or ".join(options.kind.modalities)
        super().__init__(f"No training playlist has {wanted}: {options.name} has nothing to learn from")


class Recipe(BaseModel):
    """What rebuilds the network around its weights."""

    options: ModelOptions
    encoders: EncoderVersions
    modalities: list[str]
    dimensions: dict[str, int]
    """The length of the vectors, for each modality that is read as vectors."""


class Captioner(ABC):
    recipe: Recipe
    network: nn.Module

    picks_epoch_by_cider: ClassVar[bool] = True
    """Or else by validation loss, which needs no decoding."""
    decoding_batch: ClassVar[int] = 32

    @staticmethod
    def untrained(
        options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example], device: str = "auto"
    ) -> "Captioner":
        """It reads those of its modalities that some training playlist has."""
        captioner = resolve_name(options.kind.captioner).start(options.resolved(), encoders, train)
        captioner.network.to(pick_device(device))
        return captioner

    @staticmethod
    def load(folder: Path, device: str = "auto") -> "Captioner":
        """From the folder alone: nothing is downloaded."""
        try:
            recipe = Recipe.model_validate_json((folder / _RECIPE_FILE).read_bytes())
            weights = load_file(folder / WEIGHTS_FILE)
            captioner = resolve_name(recipe.options.kind.captioner).reopen(folder, recipe)
        except (OSError, ValueError, SafetensorError) as error:
            raise LinernotesError(
                f"The model in {folder} is missing or damaged: delete that folder, and run again"
            ) from error
        captioner.network.load_state_dict(weights, assign=True)
        captioner.network.to(pick_device(device))
        return captioner

    def save_recipe(self, folder: Path) -> None:
        """Everything but the weights, which training writes whenever they improve."""
        self.save_parts(folder)
        write_atomically(folder / _RECIPE_FILE, self.recipe.model_dump_json(indent=2))

    @property
    def device(self) -> torch.device:
        return next(iter(self.network.state_dict().values())).device

    @property
    def styles(self) -> list[str]:
        """The authors in whose style it can write."""
        return []

    def style_named(self, name: str) -> str:
        """Whatever its case, unless two authors differ by that alone."""
        if not self.styles:
            raise LinernotesError(
                "This model knows no styles. Only `linernotes` learns them, from each `owner` who has five "
                "training playlists or more"
            )
        alike = [style for style in self.styles if style.casefold() == name.strip().casefold()]
        if name not in self.styles and len(alike) != 1:
            raise LinernotesError(f"There is no style {name!r}. The styles are {', '.join(self.styles[:50])}")
        return name if name in self.styles else alike[0]

    def caption(self, playlists: Sequence[PlaylistInputs], encoders: EncoderVersions) -> list[Caption]:
        return [best for [best] in self.alternatives(playlists, encoders, 1)]

    @torch.inference_mode()
    def alternatives(
        self, playlists: Sequence[PlaylistInputs], encoders: EncoderVersions, count: int
    ) -> list[list[Caption]]:
        """For each playlist, from one to `count` different captions, the best first.

        `encoders` made the playlists' vectors, and must be those that the model was trained on.
        """
        for name in ("audio", "tags"):
            trained_on, given = getattr(self.recipe.encoders, name), getattr(encoders, name)
            if name in self.recipe.dimensions and given != trained_on:
                raise LinernotesError(
                    f"The model was trained on {name} vectors from {trained_on}, and refuses those from "
                    f"{given}: set the encoder back, or train again with `linernotes run`"
                )
        self.network.eval()
        written: list[list[Caption]] = []
        with progress("Captioning", len(playlists), "playlists", leave=False) as bar:
            for start in range(0, len(playlists), self.decoding_batch):
                batch = playlists[start : start + self.decoding_batch]
                written += [list(dict.fromkeys(ranked))[:count] for ranked in self.write(batch, count)]
                bar.update(len(batch))
        return written

    @classmethod
    @abstractmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        """The model before its first step."""

    @classmethod
    @abstractmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        """From what `save_parts` wrote. The weights are loaded afterwards."""

    @abstractmethod
    def save_parts(self, folder: Path) -> None:
        """Such as the vocabulary."""

    @abstractmethod
    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        """For each playlist, captions in order of merit: at least one, and `count` if it can."""


class LearningCaptioner(Captioner):
    """One that is trained by gradient descent."""

    @abstractmethod
    def loss(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        """Mean cross-entropy per token, and the number of tokens."""
