"""Briefs a language model in words, lets it write drafts, and picks the best that may be published."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import torch
from pydantic import TypeAdapter
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.features.text.masking import PLACEHOLDER
from linernotes.models.captioners.format_1_drafting.claims import Claims
from linernotes.models.captioners.format_1_drafting.consensus import rank_by_consensus, varied
from linernotes.models.captioners.format_1_drafting.copy_editing import CopyEditor, polish, trimmed
from linernotes.models.captioners.format_1_drafting.precedents import (
    Brief,
    Precedent,
    Precedents,
    Profile,
)
from linernotes.models.captioners.format_1_drafting.writer import Writer
from linernotes.models.captioners.interface import Recipe
from linernotes.models.captioners.neural import NeuralModel
from linernotes.runtime.digest import digest
from linernotes.runtime.downloads import load_pretrained
from linernotes.settings.models import ModelOptions

log = logging.getLogger("linernotes")

_PRECEDENTS_FILE = "precedents.json"
_PRECEDENTS = TypeAdapter(list[Precedent])
_TAGS_IN_PROMPT, _WORDS_IN_PROMPT = 3, 4
_LONGEST_PROMPT = 96
_CAPTIONS_THAT_MAKE_A_STYLE = 5
_FILLER = math.log(5)  # the rarity of a word that a fifth of the captions have
_TEMPERATURES = (0.6, 1.0, 1.4, 1.8)  # the later ones only if there are too few captions yet


class DraftingModel(NeuralModel):
    network: Writer

    batch_size = 10

    def __init__(self, language_model: Any, tokenizer: Any, recipe: Recipe, known: list[Precedent]) -> None:
        self.recipe, self.tokenizer, self.known = recipe, tokenizer, known
        self.network = Writer(language_model)

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        raise NotImplementedError("It is only ever loaded")

    def save_parts(self, folder: Path) -> None:
        raise NotImplementedError("It is only ever loaded")

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        config, tokenizer = (load_pretrained(loader, str(folder)) for loader in (AutoConfig, AutoTokenizer))
        known = _PRECEDENTS.validate_json((folder / _PRECEDENTS_FILE).read_bytes())
        return cls(AutoModel.from_config(config), tokenizer, recipe, known)

    @cached_property
    def styles(self) -> list[str]:
        counts = Counter(each.author for each in self.known if each.author)
        return sorted(author for author, count in counts.items() if count >= _CAPTIONS_THAT_MAKE_A_STYLE)

    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        briefs = [
            self.precedents.brief(self._profile(playlist), style=playlist.style) for playlist in playlists
        ]
        drafts: list[list[Caption]] = [[] for _ in briefs]
        ranked: list[list[Caption]] = [[] for _ in briefs]
        for temperature in _TEMPERATURES:
            if short := [at for at, captions in enumerate(ranked) if len(captions) < count]:
                written = self._sample([briefs[at] for at in short], temperature, count)
                for at, more in zip(short, written, strict=True):
                    drafts[at] += more
                    ranked[at] = self.choose(drafts[at], briefs[at])
        if not all(ranked):
            log.warning(
                "No draft was fit to publish for %d playlists, which get a plain caption. If the captions "
                'are not in English, try `name = "playntell"` under [model]',
                ranked.count([]),
            )
        return [
            [polish(each, brief.playlist.artists) for each in captions or [_plain(brief.playlist)]]
            for captions, brief in zip(ranked, briefs, strict=True)
        ]

    @cached_property
    def precedents(self) -> Precedents:
        return Precedents(self.known)

    @cached_property
    def claims(self) -> Claims:
        return Claims(self.known)

    @cached_property
    def editor(self) -> CopyEditor:
        # A tokeniser has one token for a common word in lower case, and hardly ever for a name.
        return CopyEditor(self.known, cache(lambda word: len(self._encode(f" {word}")) == 1))

    def _profile(self, playlist: PlaylistInputs) -> Profile:
        unread: dict[str, object] = {"tags": {}, "artists": [], "audio": []}
        return Profile.of(playlist).model_copy(
            update={name: empty for name, empty in unread.items() if name not in self.recipe.modalities}
        )

    def _sample(self, briefs: Sequence[Brief], temperature: float, count: int) -> list[list[Caption]]:
        """Samples drafts for each playlist. The prompt is the seed, so a batch does not change the result."""
        options, prompts = self.recipe.options, [self._prompt(brief) for brief in briefs]
        size = (max(options.drafts, count), options.max_caption_tokens)
        seeds = (int(digest(prompt.tolist(), temperature, length=8), 16) for prompt in prompts)
        draws = torch.stack(
            [torch.rand(size, generator=torch.Generator().manual_seed(seed)) for seed in seeds]
        )
        allowed = [torch.cat([self._editors_tokens, self._tag_tokens(brief)]) for brief in briefs]
        written = self.network.sample(prompts, allowed, draws, temperature, self.tokenizer.eos_token_id)
        return [list(map(self._decode, continuations)) for continuations in written]

    def choose(self, drafts: Sequence[Caption], brief: Brief) -> list[Caption]:
        """Of the drafts and the similar playlists' captions, those that may be published, the best first."""
        borrowed = [each for caption, _ in brief.similar for each in self.claims.adapted(caption, brief)]
        accepted = [
            caption
            for caption in dict.fromkeys(map(trimmed, [*borrowed, *drafts]))
            if self.claims.hold(caption, brief.playlist) and self.editor.accepts(caption, brief.playlist)
        ]
        return varied(rank_by_consensus(accepted, drafts, brief, self.precedents))

    def _prompt(self, brief: Brief) -> Tensor:
        rarity = self.precedents.rarity
        words = sorted(brief.words, key=lambda word: -brief.words[word] * rarity.of(word))
        words = [word for word in words if not PLACEHOLDER.match(word) and rarity.of(word) > _FILLER]
        subject = "Artist" if brief.about_artist else "Music"
        tags = ", ".join(brief.tags[:_TAGS_IN_PROMPT])
        # By number, since an editor's name would suggest words of its own.
        by = (
            f" by editor {self.styles.index(brief.style) + 1}" if brief.style and len(self.styles) > 1 else ""
        )
        text = f"Tags: {tags}\nWords: {' '.join(words[:_WORDS_IN_PROMPT])}\n{subject} playlist{by}:"
        return self._tensor(self._encode(text)[-_LONGEST_PROMPT:])

    def _decode(self, tokens: list[int]) -> Caption:
        title, _, description = self.tokenizer.decode(tokens).partition("\n")
        return Caption(title.strip(), description.strip())

    def _answer(self, caption: Caption) -> list[int]:
        longest = self.recipe.options.max_caption_tokens
        tokens = self._encode(f" {caption.title}")[: longest // 2] + self._encode(f"\n {caption.description}")
        return [*tokens[: longest - 1], self.tokenizer.eos_token_id]

    @cached_property
    def _editors_tokens(self) -> Tensor:
        return self._tensor({token for each in self.known for token in self._answer(each.caption)})

    def _tag_tokens(self, brief: Brief) -> Tensor:
        text = " ".join(brief.tags[:10])
        return self._tensor(self._encode(f" {text} {text.title()}"))

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    def _tensor(self, tokens: Iterable[int]) -> Tensor:
        return torch.tensor(list(tokens), dtype=torch.long, device=self.network.language_model.device)


def _plain(playlist: Profile) -> Caption:
    """The fallback caption, for when no draft may be published."""
    return Caption("The Mix", "Music by artist1 and more." if playlist.artists else "A selection of music.")
