"""A network with its vocabulary and the encoders it was trained on: inputs in, captions out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from features.captions import Caption
from features.downloads import load_pretrained
from features.inputs import MODALITIES, EncoderVersions, PlaylistInputs
from features.masking import unmask_artists
from features.progress import progress
from features.training_set import Example
from models.beam_search import beam_search
from models.options import ModelOptions
from models.packing import Packed
from models.playntell import Memory, PlayNTell
from models.vocabulary import Vocabulary
from warehouse.atomic import write_atomically
from warehouse.errors import LinernotesError

WEIGHTS_FILE = "model.safetensors"
_RECIPE_FILE = "linernotes.json"
_DECODING_BATCH = 32
_STANDARDISING_PLAYLISTS = 2000


class Recipe(BaseModel):
    """What rebuilds the network around its weights."""

    options: ModelOptions
    encoders: EncoderVersions
    dimensions: dict[str, int]


class Captioner:
    def __init__(self, gpt2: Any, tokenizer: Any, recipe: Recipe, device: str) -> None:
        self.recipe = recipe
        self.device = pick_device(device)
        self.vocabulary = Vocabulary(tokenizer, recipe.options.max_caption_tokens)
        self.network = PlayNTell(gpt2, recipe.dimensions, recipe.options.gate_threshold).to(self.device)

    @classmethod
    def untrained(
        cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example], device: str = "auto"
    ) -> "Captioner":
        """GPT-2's weights, and a new branch for each modality that some training playlist has."""
        from transformers import AutoConfig, AutoTokenizer, GPT2Model

        if (kind := load_pretrained(AutoConfig, options.decoder).model_type) != "gpt2":
            raise LinernotesError(
                f"PlayNTell needs a GPT-2 decoder, and {options.decoder!r} is a {kind} model"
            )
        samples = {}
        for name in MODALITIES:
            if present := [rows for example in train if (rows := getattr(example.inputs, name)) is not None]:
                samples[name] = torch.from_numpy(np.concatenate(present[:_STANDARDISING_PLAYLISTS]))
        if not samples:
            raise LinernotesError(
                "No training playlist has audio, tags or artists: there is nothing to learn from"
            )
        dimensions = {name: rows.shape[1] for name, rows in samples.items()}
        recipe = Recipe(options=options, encoders=encoders, dimensions=dimensions)
        gpt2, tokenizer = (load_pretrained(loader, options.decoder) for loader in (GPT2Model, AutoTokenizer))
        captioner = cls(gpt2, tokenizer, recipe, device)
        branches: Any = captioner.network.branches
        for name, rows in samples.items():
            branches[name].standardise_to(rows.to(captioner.device))
        return captioner

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> "Captioner":
        """From the folder alone: nothing is downloaded."""
        from transformers import AutoConfig, AutoTokenizer, GPT2Model

        try:
            recipe = Recipe.model_validate_json((folder / _RECIPE_FILE).read_bytes())
            weights = load_file(folder / WEIGHTS_FILE)
        except (OSError, ValueError, SafetensorError) as error:
            raise LinernotesError(
                f"The model in {folder} is missing or damaged: delete that folder, and run again"
            ) from error
        config, tokenizer = (load_pretrained(loader, str(folder)) for loader in (AutoConfig, AutoTokenizer))
        with torch.device("meta"):  # skips drawing random weights that would be overwritten
            captioner = cls(GPT2Model(config), tokenizer, recipe, "meta")
        captioner.network.load_state_dict(weights, assign=True)
        captioner.device = pick_device(device)
        captioner.network.to(captioner.device)
        return captioner

    def save_recipe(self, folder: Path) -> None:
        """Everything but the weights, which training writes whenever they improve."""
        self.network.gpt2.config.save_pretrained(folder)
        self.vocabulary.tokenizer.save_pretrained(folder)
        write_atomically(folder / _RECIPE_FILE, self.recipe.model_dump_json(indent=2))

    def loss(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        """Mean cross-entropy per token, and the number of tokens."""
        masked = "artists" in self.recipe.dimensions
        captions = [example.masked_caption if masked else example.caption for example in examples]
        sequences = [torch.tensor(self.vocabulary.encode(caption)) for caption in captions]
        fed = Packed.of([tokens[:-1] for tokens in sequences], self.device)
        targets = torch.cat([tokens[1:] for tokens in sequences]).to(self.device)
        hidden = self.network(fed, self.encode([example.inputs for example in examples]))
        return torch.nn.functional.cross_entropy(self.network.logits(hidden), targets), len(targets)

    @torch.inference_mode()
    def caption(
        self, playlists: Sequence[PlaylistInputs], encoders: EncoderVersions, cached: bool = True
    ) -> list[Caption]:
        """`encoders` made the playlists' vectors, and must be those that the model was trained on."""
        for name in ("audio", "tags"):
            trained_on, given = getattr(self.recipe.encoders, name), getattr(encoders, name)
            if name in self.recipe.dimensions and given != trained_on:
                raise LinernotesError(
                    f"The model was trained on {name} vectors from {trained_on}, and refuses those from "
                    f"{given}: set the encoder back, or train again with `linernotes run`"
                )
        self.network.eval()
        width = self.recipe.options.beam_width
        captions: list[Caption] = []
        with progress("Captioning", len(playlists), "playlists", leave=False) as bar:
            for start in range(0, len(playlists), _DECODING_BATCH):
                batch = playlists[start : start + _DECODING_BATCH]
                found = beam_search(
                    self.network, self.encode(batch), len(batch), self.vocabulary, width, cached
                )
                captions += map(self._to_caption, found, batch)
                bar.update(len(batch))
        return captions

    def encode(self, playlists: Sequence[PlaylistInputs]) -> Memory:
        """Of the modalities that the model was trained on, those that some of these playlists have."""
        modalities = {}
        for name, size in self.recipe.dimensions.items():
            given = [getattr(playlist, name) for playlist in playlists]
            if any(rows is not None for rows in given):
                sets = [torch.empty(0, size) if rows is None else torch.from_numpy(rows) for rows in given]
                modalities[name] = Packed.of(sets, self.device)
        return self.network.encode(modalities)

    def _to_caption(self, tokens: list[int], playlist: PlaylistInputs) -> Caption:
        masked = self.vocabulary.decode(tokens)
        parts = (masked.title, masked.description)
        return Caption(*(unmask_artists(part, playlist.ranked_artists) for part in parts))


def pick_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name in ("cuda", "mps") and not getattr(torch, name).is_available():
        raise LinernotesError(f'`device` under [training] is "{name}", but torch finds no such device')
    return torch.device(name)
