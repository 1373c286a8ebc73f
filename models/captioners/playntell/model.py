"""PlayNTell's network with its vocabulary and artist masking."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer, GPT2Model

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.features.text.masking import unmask_artists
from linernotes.models.captioners.beam_search import beam_search
from linernotes.models.captioners.interface import NothingToRead, Recipe
from linernotes.models.captioners.neural import LearningModel
from linernotes.models.captioners.playntell.network import Cache, Memory, PlayNTell
from linernotes.models.captioners.playntell.packing import Packed
from linernotes.models.captioners.playntell.vocabulary import Vocabulary
from linernotes.runtime.downloads import load_pretrained
from linernotes.settings.models import ModelOptions

_STANDARDISING_PLAYLISTS = 2000


@dataclass
class PlayNTellDecoding:
    network: PlayNTell
    memory: Memory
    playlists: int
    cache: Cache | None
    """None is the plain path that tests hold the cached one to."""

    def next_log_probabilities(self, tokens: Tensor) -> Tensor:
        fed = tokens if self.cache is None else tokens[:, -1:]
        packed = Packed(fed.flatten(), torch.ones_like(fed, dtype=torch.bool))
        hidden = self.network(packed, self.memory, self.cache)
        return self.network.logits(hidden.unflatten(0, fed.shape)[:, -1]).log_softmax(dim=-1)

    def keep(self, playlists: Tensor, sequences: Tensor) -> None:
        if len(playlists) < self.playlists:
            self.playlists = len(playlists)
            self.memory = [{name: rows[playlists] for name, rows in block.items()} for block in self.memory]
        if self.cache is not None:
            self.cache.keep(sequences)


class PlayNTellCaptioner(LearningModel):
    network: PlayNTell

    def __init__(self, gpt2: Any, tokenizer: Any, recipe: Recipe) -> None:
        self.recipe = recipe
        self.vocabulary = Vocabulary(tokenizer, recipe.options.max_caption_tokens)
        self.network = PlayNTell(gpt2, recipe.dimensions, recipe.options.gate_threshold)

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        config = load_pretrained(AutoConfig, options.decoder)
        if config.model_type != "gpt2":
            raise LinernotesError(
                f"PlayNTell needs a GPT-2 decoder, and {options.decoder!r} is a {config.model_type} model"
            )
        samples = {}
        for name in options.kind.modalities:
            if present := [rows for example in train if (rows := getattr(example.inputs, name)) is not None]:
                samples[name] = torch.from_numpy(np.concatenate(present[:_STANDARDISING_PLAYLISTS]))
        if not samples:
            raise NothingToRead(options)
        dimensions = {name: rows.shape[1] for name, rows in samples.items()}
        recipe = Recipe(options=options, encoders=encoders, modalities=list(samples), dimensions=dimensions)
        gpt2 = load_pretrained(GPT2Model, options.decoder) if options.kind.warm_start else GPT2Model(config)
        captioner = cls(gpt2, load_pretrained(AutoTokenizer, options.decoder), recipe)
        branches: Any = captioner.network.branches
        for name, rows in samples.items():
            branches[name].standardise_to(rows)
        return captioner

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        config, tokenizer = (load_pretrained(loader, str(folder)) for loader in (AutoConfig, AutoTokenizer))
        with torch.device("meta"):  # skips drawing random weights that would be overwritten
            return cls(GPT2Model(config), tokenizer, recipe)

    def save_parts(self, folder: Path) -> None:
        self.network.gpt2.config.save_pretrained(folder)
        self.vocabulary.tokenizer.save_pretrained(folder)

    def loss(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        masked = "artists" in self.recipe.modalities
        captions = [example.masked_caption if masked else example.caption for example in examples]
        sequences = [torch.tensor(self.vocabulary.encode(caption)) for caption in captions]
        fed = Packed.of([tokens[:-1] for tokens in sequences], self.device)
        targets = torch.cat([tokens[1:] for tokens in sequences]).to(self.device)
        hidden = self.network(fed, self.encode([example.inputs for example in examples]))
        return torch.nn.functional.cross_entropy(self.network.logits(hidden), targets), len(targets)

    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        decoding = PlayNTellDecoding(self.network, self.encode(playlists), len(playlists), Cache())
        # Different tokens can spell the same words, so there are some to spare.
        wanted = 2 * count - 1
        found = beam_search(
            decoding, len(playlists), self.vocabulary, self.recipe.options.beam_width, self.device, wanted
        )
        return [
            [unmask_artists(self.vocabulary.decode(tokens), playlist.ranked_artists) for tokens in ranked]
            for ranked, playlist in zip(found, playlists, strict=True)
        ]

    def encode(self, playlists: Sequence[PlaylistInputs]) -> Memory:
        """Encodes each modality that the model was trained on and that some of these playlists have."""
        modalities = {}
        for name, size in self.recipe.dimensions.items():
            given = [getattr(playlist, name) for playlist in playlists]
            if any(rows is not None for rows in given):
                sets = [torch.empty(0, size) if rows is None else torch.from_numpy(rows) for rows in given]
                modalities[name] = Packed.of(sets, self.device)
        return self.network.encode(modalities)
