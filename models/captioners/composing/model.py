"""Composes captions from wordings and a profile. It needs no training, but can learn a house style."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Self

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.limits import broken_limits
from linernotes.models.captioners.composing.filling import Filled, Filler, Fit
from linernotes.models.captioners.composing.house_style import House
from linernotes.models.captioners.composing.ranking import cost, of_caption, of_wording
from linernotes.models.captioners.composing.subject import Subject
from linernotes.models.captioners.composing.wording import Wording, wordings
from linernotes.models.captioners.interface import CaptionModel, Drafts, Recipe
from linernotes.models.captioners.taken import Taken
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.settings.models import ModelOptions

HOUSE_FILE = "house_style.json"
_COMPARED = 8
"""How many titles, and how many descriptions, are tried beside each other for each caption."""
_CHANCE = 0.45
"""The most that chance adds to a wording's cost, so that like playlists get unlike captions."""


@dataclass(frozen=True)
class Offer:
    filled: Filled
    penalties: dict[str, float]
    cost: float


class Composer(CaptionModel):
    is_scored_as_published = True

    def __init__(self, recipe: Recipe, house: House) -> None:
        self.recipe, self.house, self.stand_in = recipe, house, self

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        recipe = Recipe(options=options, encoders=encoders, modalities=["profile"], dimensions={})
        return cls(recipe, House.learn(train))

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        return cls(recipe, House.model_validate_json((folder / HOUSE_FILE).read_bytes()))

    def save_parts(self, folder: Path) -> None:
        write_atomically(folder / HOUSE_FILE, self.house.model_dump_json())

    @property
    def styles(self) -> list[str]:
        return sorted(self.house.authors)

    def drafts(self, playlists: Sequence[PlaylistInputs], count: int, taken: Taken) -> Iterator[Drafts]:
        """Each playlist with all its captions, which are composed only as they are asked for."""
        for playlist in playlists:
            yield playlist, (caption for caption, _ in self.ranked(playlist, taken)), ""

    def ranked(
        self, playlist: PlaylistInputs, taken: Taken, chance: float = _CHANCE
    ) -> Iterator[tuple[Caption, dict[str, float]]]:
        """Captions with their penalties, the best first. No description is used twice, and the last is bare.

        Chance is seeded by the playlist's artists, so the same request gets the same captions.
        """
        profile, subject = playlist.profile, Subject(playlist)
        style = self.house.authors.get(playlist.style or "", self.house.style)
        random = Random(
            digest(sorted(fact.name for fact in profile.artists), profile.lead_genres, profile.n_tracks)
        )
        filler, formulas = Filler(subject, random), style.formulas(profile)
        suited = [(each, 1.0) for each in formulas]
        for needs, group in wordings().by_needs.items():
            suited += [(each, sureness) for each in group] if (sureness := subject.sureness(needs)) else ()

        def offers(part: str) -> Iterator[Offer]:
            has_formula, costed = any(each.part == part for each in formulas), []
            for fit in filter(None, (filler.fit(*each) for each in suited if each[0].part == part)):
                penalties = of_wording(fit, subject)
                penalties["not the house's"] = has_formula and fit.wording not in formulas
                penalties["worn"] = part == "description" and taken.is_worn(fit.wording.frame)
                costed.append((cost(penalties) + chance * random.random(), penalties, fit))
            for amount, penalties, fit in sorted(costed, key=lambda each: each[0]):
                filled = filler.fill(fit)
                if not filled or any(broken_limits(playlist.rules, **{part: filled.text})):
                    continue
                if not (taken.uses_of if part == "title" else taken.has_description)(filled.text):
                    yield Offer(filled, penalties, amount)

        more_titles = iter([_given(playlist.title)]) if playlist.title else offers("title")
        more_descriptions, titles, descriptions = offers("description"), list[Offer](), list[Offer]()
        used: list[Offer] = []
        while descriptions := descriptions + list(islice(more_descriptions, _COMPARED - len(descriptions))):
            titles += islice(more_titles, _COMPARED - len(titles))
            pairs = [
                (title, each, of_caption(title.filled, each.filled, subject, style.words))
                for title in titles or used or [_given(bare_caption(playlist).title)]
                for each in descriptions
            ]
            title, description, both = min(
                pairs, key=lambda pair: pair[0].cost + pair[1].cost + cost(pair[2])
            )
            titles, used = [each for each in titles if each is not title], [*used[-_COMPARED:], title]
            descriptions.remove(description)
            caption = Caption(title.filled.text, description.filled.text)
            parts = (title.penalties, description.penalties, both)
            yield (
                style.apply(caption, title.filled.names + description.filled.names),
                {name: sum(each.get(name, 0) for each in parts) for part in parts for name in part},
            )
        bare = bare_caption(playlist)
        if subject.artists and not used:  # every wording needs more than one unknown artist
            yield Caption(bare.title, f"{bare.description[:-1]}, with {subject.artists[0].name}."), {}
        yield bare, {}


def _given(title: str) -> Offer:
    return Offer(Filled(Fit(Wording("title", ""), 1, (), ()), title, ()), {}, 0)


def bare_caption(playlist: PlaylistInputs) -> Caption:
    """The caption for a playlist of which nothing can be said but its length."""
    count = playlist.profile.n_tracks
    return Caption(
        playlist.title or "Untitled Mix",
        f"A mix of {count} tracks." if count > 1 else "A single track." if count else "No tracks yet.",
    )
