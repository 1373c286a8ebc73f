"""Composes captions from a profile's facts. It needs no training, but can learn a house style."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Self

import regex

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.captioners.composing.angle import choose_angle
from linernotes.models.captioners.composing.house_style import Case, House, Pattern, Style
from linernotes.models.captioners.composing.pairing import Pairing
from linernotes.models.captioners.composing.phrasing import (
    NAME_SLOTS,
    Phrasing,
    Slots,
    drawn,
    fill_description,
    fill_title,
    fitting,
)
from linernotes.models.captioners.fact_check import FactCheck
from linernotes.models.captioners.interface import CaptionModel, Recipe
from linernotes.runtime.digest import digest
from linernotes.settings.models import ModelOptions

HOUSE_FILE = "house_style.json"
_PURPOSE = regex.compile(r"(?i)for \S.{0,60}")
_WEIGHT_OF_A_FORMULA = 1e6
_WORDS_OF_SLACK = 5
_FEW_WORDS = 10


class Composer(CaptionModel):
    is_held_to_the_profile = True

    def __init__(self, recipe: Recipe, house: House) -> None:
        self.recipe, self.house = recipe, house

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        return cls(
            Recipe(options=options, encoders=encoders, modalities=["profile"], dimensions={}),
            House.learn(train),
        )

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        return cls(recipe, House.model_validate_json((folder / HOUSE_FILE).read_bytes()))

    def save_parts(self, folder: Path) -> None:
        (folder / HOUSE_FILE).write_text(self.house.model_dump_json(), encoding="utf-8")

    @property
    def styles(self) -> list[str]:
        return sorted(self.house.authors)

    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        return [list(islice(self.candidates(playlist), count)) for playlist in playlists]

    def candidates(self, playlist: PlaylistInputs) -> Iterator[Caption]:
        """Yields every caption that passes the fact check, the best first.

        There is at least one. Choices are seeded by the playlist's artists and genres, so the same request
        gets the same captions.
        """
        profile, style = playlist.profile, self.house.authors.get(playlist.style or "", self.house.style)
        random = Random(
            digest(sorted(fact.name for fact in profile.artists), profile.lead_genres, profile.n_tracks)
        )
        likeness = self.house.likeness(profile)
        angle = choose_angle(playlist, self.house.usually_said(likeness, playlist.style))
        purpose = _PURPOSE.fullmatch((playlist.hint or "").strip().rstrip("."))

        def passes(description: str = "", title: str = "") -> bool:
            return FactCheck().passes(Caption(title, description), profile, playlist.asked)

        slots = Slots(angle, profile, random, passes, purpose and f"for{purpose[0][3:]}")

        def phrasings(section: str, learned: list[Pattern]) -> list[Phrasing]:
            solo = "solo" in slots.conditions
            patterns = [each for each in learned if self.house.suits(each, likeness, solo)]
            return [
                *(each for group in fitting(section, slots.conditions) for each in group),
                *(
                    Phrasing(
                        each.text, _WEIGHT_OF_A_FORMULA * each.share**3 if each.is_formula or solo else 2
                    )
                    for each in patterns
                ),
            ]

        of_music, of_names = (
            [each for each in phrasings("titles", style.titles) if each.slots.isdisjoint(NAME_SLOTS) is plain]
            for plain in (True, False)
        )
        has_formula = any(
            each.is_formula and not each.is_solo for each in (*style.titles, *style.descriptions)
        )
        if has_formula or "solo" in slots.conditions:
            of_music, of_names = [], of_music + of_names
        # With no subject, a title can only name two artists, so the description names others.
        named = 0 if playlist.title or "subject" in slots.conditions else 2
        descriptions = _descriptions(
            phrasings("descriptions", style.descriptions), slots, style, random, named
        )
        good_titles, last_titles = (
            (text for text in _titles(group, slots, style, random) if passes(title=text))
            for group in (of_music, of_names)
        )
        good_descriptions = filter(passes, descriptions)
        subject = "" if has_formula or "solo" in slots.conditions else slots.draw().get("short", "")
        pairing = Pairing(good_descriptions, subject, _bare(playlist))
        if playlist.title:
            yield from pairing.captions(iter([] if has_formula else [playlist.title]), iter([playlist.title]))
        else:
            yield from pairing.captions(good_titles, last_titles)


def _titles(phrasings: list[Phrasing], slots: Slots, style: Style, random: Random) -> Iterator[str]:
    for each in drawn(phrasings, lambda each: each.weight, random):
        if each.slots <= (words := slots.draw()).keys():
            yield _cased(fill_title(each.text, words), style.title_case, words)


def _descriptions(
    phrasings: list[Phrasing], slots: Slots, style: Style, random: Random, named: int
) -> Iterator[str]:
    n_names = 2 if style.words and style.words < _FEW_WORDS else 3
    sample = slots.draw(n_names, named=named)
    fillable = [each for each in phrasings if each.slots <= sample.keys()]

    def weight(each: Phrasing) -> float:
        """The phrasing's weight, lowered for an unusual length or for leaving out a requested occasion."""
        ignores_request = "asked_occasion" in slots.conditions and "for" in sample and "for" not in each.slots
        length = len(caption_words(each.text.format(**sample | dict.fromkeys(("a", "b", "c"), "name"))))
        excess = max(0, abs(length - style.words) - _WORDS_OF_SLACK) if style.words else 0
        return each.weight * math.exp(-((excess / 3) ** 2)) * (1e-4 if ignores_request else 1)

    for at, each in enumerate(drawn(fillable, weight, random)):
        words = slots.draw(n_names, others_first=at > 0, named=named)
        text = fill_description(each.text, words)
        if not _stutters(text, words):
            yield _cased(regex.sub(r"(?<=[\w”])\.$", style.ending, text), style.description_case, words)


def _stutters(text: str, slots: Mapping[str, str]) -> bool:
    """Whether the slots happen to say one word twice, as in "Slow things down with slow-burning folk"."""
    if regex.search(r"\band\b", slots.get("a", "") + slots.get("b", "")) and f"{slots['a']} and " in text:
        return True
    for name in sorted(slots.keys() & set(NAME_SLOTS), key=lambda name: -len(slots[name])):
        text = text.replace(slots[name], "")
    telling = [
        word
        for word in caption_words(text)
        if (len(word) > 3 or word == "for") and word not in ("with", "from", "more", "your", "this")
    ]
    return len(set(telling)) < len(telling)


def _cased(text: str, case: Case, slots: Mapping[str, str]) -> str:
    """Puts text into the editors' usual letter case. Names keep theirs, unless all is in capitals."""
    if case in ("as written", "upper"):
        return text.upper() if case == "upper" else text
    kept = [slots[name] for name in NAME_SLOTS if name in slots]
    if case == "sentence":
        kept += [
            word for name in ("genre", "origin") for word in slots.get(name, "").split() if not word.islower()
        ]
    pieces = regex.split(
        f"({'|'.join(map(regex.escape, sorted(kept, key=len, reverse=True))) or '(?!)'})", text
    )
    lowered = "".join(piece if at % 2 else piece.lower() for at, piece in enumerate(pieces))
    return text[0] + lowered[1:] if case == "sentence" else lowered


def _bare(playlist: PlaylistInputs) -> Caption:
    """The caption for a playlist of which nothing is known but its length."""
    count = playlist.profile.n_tracks
    return Caption(
        "Untitled Mix",
        f"A mix of {count} tracks." if count > 1 else "A single track." if count else "No tracks yet.",
    )
