"""MusCaps, DohRNN and DohTra, with the words and track ids of their training playlists."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.captioners.baselines.mean_vectors import mean_vector_recipe, mean_vectors
from linernotes.models.captioners.baselines.networks import (
    PADDING,
    UNKNOWN_TRACK,
    DohRnn,
    DohTransformer,
    MusCaps,
    State,
)
from linernotes.models.captioners.beam_search import beam_search
from linernotes.models.captioners.interface import Recipe
from linernotes.models.captioners.neural import LearningModel
from linernotes.settings.models import ModelOptions

Network = MusCaps | DohRnn | DohTransformer

_VOCABULARY_FILE = "vocabulary.json"
_MAX_TRACKS = 500  # attention among tracks grows with the square
_UNKNOWN_TRACK_SHARE = 0.1  # in training, or the vector of a new track would be untrained
_IGNORED = -100


class WordVocabulary:
    start, separator, end, unknown = range(4)

    def __init__(self, words: list[str], max_tokens: int) -> None:
        self.words, self.max_tokens = words, max_tokens
        self._spelled = ["", "\n", "", "", *words]
        self._numbers = {word: number for number, word in enumerate(self._spelled) if number > self.unknown}

    def __len__(self) -> int:
        return len(self._spelled)

    def encode(self, caption: Caption) -> list[int]:
        title, description = (
            [self._numbers.get(word, self.unknown) for word in caption_words(part)]
            for part in (caption.title, caption.description)
        )
        body = [*title[: self.max_tokens // 2], self.separator, *description]
        return [self.start, *body[: self.max_tokens - 1], self.end]

    def decode(self, tokens: Sequence[int]) -> Caption:
        title, _, description = " ".join(self._spelled[token] for token in tokens).partition("\n")
        return Caption(title.strip(), description.strip())


@dataclass
class _Decoding:
    network: Network
    state: State

    def next_log_probabilities(self, tokens: Tensor) -> Tensor:
        logits, self.state = self.network.decode(tokens[:, -1:], self.state)
        logits[..., [WordVocabulary.start, WordVocabulary.unknown]] = -torch.inf
        return logits[:, 0].log_softmax(dim=-1)

    def keep(self, playlists: Tensor, sequences: Tensor) -> None:
        self.state = [rows[sequences] for rows in self.state]


class BaselineCaptioner(LearningModel):
    network: Network

    def __init__(self, recipe: Recipe, words: list[str], tracks: list[str]) -> None:
        self.recipe = recipe
        self.vocabulary = WordVocabulary(words, recipe.options.max_caption_tokens)
        self.tracks = {track: number for number, track in enumerate(tracks, start=UNKNOWN_TRACK + 1)}
        sizes = (len(tracks) + UNKNOWN_TRACK + 1, len(self.vocabulary))
        if recipe.dimensions:
            self.network = MusCaps(recipe.dimensions[recipe.modalities[0]], len(self.vocabulary))
        elif recipe.options.name == "dohrnn":
            self.network = DohRnn(*sizes)
        else:
            self.network = DohTransformer(*sizes, longest=self.vocabulary.max_tokens)

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        words = sorted({word for example in train for word in example.caption.words()})
        if "tracks" in options.kind.modalities:
            recipe = Recipe(options=options, encoders=encoders, modalities=["tracks"], dimensions={})
            return cls(recipe, words, sorted({track for example in train for track in example.inputs.tracks}))
        captioner = cls(mean_vector_recipe(options, encoders, train), words, [])
        assert isinstance(captioner.network, MusCaps)
        captioner.network.standardise_to(mean_vectors([each.inputs for each in train], captioner.recipe))
        return captioner

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        return cls(recipe, **json.loads((folder / _VOCABULARY_FILE).read_bytes()))

    def save_parts(self, folder: Path) -> None:
        known = {"words": self.vocabulary.words, "tracks": list(self.tracks)}
        (folder / _VOCABULARY_FILE).write_text(json.dumps(known), encoding="utf-8")

    def loss(self, examples: Sequence[Example]) -> tuple[Tensor, int]:
        sequences = [torch.tensor(self.vocabulary.encode(example.caption)) for example in examples]
        fed = pad_sequence([tokens[:-1] for tokens in sequences], batch_first=True).to(self.device)
        targets = pad_sequence([tokens[1:] for tokens in sequences], True, _IGNORED).to(self.device)
        logits, _ = self.network.decode(fed, self._encode([example.inputs for example in examples]))
        loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())
        return loss, int((targets != _IGNORED).sum())

    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        decoding, width = _Decoding(self.network, self._encode(playlists)), self.recipe.options.beam_width
        found = beam_search(decoding, len(playlists), self.vocabulary, width, self.device, count)
        return [list(map(self.vocabulary.decode, ranked)) for ranked in found]

    def _encode(self, playlists: Sequence[PlaylistInputs]) -> State:
        if self.recipe.dimensions:
            return self.network.encode(mean_vectors(playlists, self.recipe).to(self.device))
        rows = []
        for playlist in playlists:
            numbers = [self.tracks.get(track, UNKNOWN_TRACK) for track in playlist.tracks[:_MAX_TRACKS]]
            row = torch.tensor(numbers or [UNKNOWN_TRACK])
            if self.network.training:  # shuffled, since a playlist is read as a set
                row = row[torch.randperm(len(row))]
                row[torch.rand(len(row)) < _UNKNOWN_TRACK_SHARE] = UNKNOWN_TRACK
            rows.append(row)
        return self.network.encode(pad_sequence(rows, True, PADDING).to(self.device))
