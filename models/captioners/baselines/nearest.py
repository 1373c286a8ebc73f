"""NN: the caption of the training playlist whose mean vector is nearest by cosine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from pydantic import TypeAdapter
from torch import Tensor, nn
from torch.nn.functional import normalize

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.baselines.mean_vectors import mean_vector_recipe, mean_vectors
from linernotes.models.captioners.interface import Recipe
from linernotes.models.captioners.neural import NeuralModel
from linernotes.settings.models import ModelOptions

_CAPTIONS_FILE = "captions.json"
_CAPTIONS = TypeAdapter(list[Caption])


class NearestCaptioner(NeuralModel):
    def __init__(self, recipe: Recipe, captions: list[Caption], vectors: Tensor) -> None:
        self.recipe, self.captions = recipe, captions
        self.network = nn.Module()
        self.network.register_buffer("vectors", vectors)

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        recipe = mean_vector_recipe(options, encoders, train)
        known = [example for example in train if getattr(example.inputs, recipe.modalities[0]) is not None]
        vectors = normalize(mean_vectors([example.inputs for example in known], recipe))
        return cls(recipe, [example.caption for example in known], vectors)

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        captions = _CAPTIONS.validate_json((folder / _CAPTIONS_FILE).read_bytes())
        return cls(recipe, captions, torch.empty(len(captions), *recipe.dimensions.values()))

    def save_parts(self, folder: Path) -> None:
        (folder / _CAPTIONS_FILE).write_bytes(_CAPTIONS.dump_json(self.captions))

    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        known = self.network.get_buffer("vectors")
        asked = mean_vectors(playlists, self.recipe).to(self.device)
        asked = torch.where(asked.isnan(), known.mean(dim=0), asked)
        nearest = (asked @ known.T).argsort(descending=True, stable=True)
        return [[self.captions[index] for index in row] for row in nearest.tolist()]
