"""What NN and MusCaps read: the mean audio vector or, where a set has no audio, the mean tag vector."""

from collections.abc import Sequence

import torch
from torch import Tensor

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.models.captioners.interface import NothingToRead, Recipe
from linernotes.settings.models import ModelOptions


def mean_vector_recipe(options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Recipe:
    audio, tags = (
        [rows for example in train if (rows := getattr(example.inputs, name)) is not None]
        for name in ("audio", "tags")
    )
    # A few playlists with audio would otherwise be all that the model can tell apart.
    name, sets = ("audio", audio) if 2 * len(audio) >= len(tags) else ("tags", tags)
    if not sets:
        raise NothingToRead(options)
    return Recipe(options=options, encoders=encoders, modalities=[name], dimensions={name: sets[0].shape[1]})


def mean_vectors(playlists: Sequence[PlaylistInputs], recipe: Recipe) -> Tensor:
    """Each playlist's mean vector, or a row of NaN if it has none."""
    [(name, size)] = recipe.dimensions.items()
    sets = (getattr(playlist, name) for playlist in playlists)
    return torch.stack(
        [torch.full((size,), torch.nan) if rows is None else torch.from_numpy(rows).mean(0) for rows in sets]
    )
