"""Turns what a model writes into captions for people: checked, with their evidence, and with free titles."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.composing.phrasing import frame_of
from linernotes.models.captioners.evidence import confidence, evidence
from linernotes.models.captioners.fact_check import Claim, FactCheck, Verdict
from linernotes.models.captioners.interface import CaptionModel
from linernotes.settings.models import ModelOptions

log = logging.getLogger("linernotes")

STAND_IN = "The built-in model wrote this."
_MORE_FOR_A_FREE_TITLE = 5
_SHARE_OF_ONE_FRAME = 0.06


@dataclass(frozen=True)
class Suggestion:
    """A caption, and how far to trust it."""

    title: str
    description: str
    confidence: float
    """From 0 to 1: how well the tracks bear it out. It is not a probability."""
    evidence: str
    """What it rests on, in words."""


class Taken:
    """The titles and descriptions that are in use, whatever their case or punctuation."""

    def __init__(self) -> None:
        self.titles: Counter[str] = Counter()
        self.descriptions: set[str] = set()
        self._frames: Counter[str | None] = Counter()

    def add(self, title: str | None, description: str | None = None) -> None:
        self.titles.update([self.key(title)] if title else [])
        if description:
            self.descriptions.add(self.key(description))
            self._frames[frame_of(description)] += 1

    def is_worn(self, description: str) -> bool:
        """Whether the description is in use, or too many others have the same phrasing."""
        frame, most = frame_of(description), max(2, _SHARE_OF_ONE_FRAME * len(self.descriptions))
        return self.key(description) in self.descriptions or bool(frame and self._frames[frame] >= most)

    @staticmethod
    def key(text: str) -> str:
        return " ".join(caption_words(text)) or text


class Publisher:
    def __init__(self, model: CaptionModel, encoders: EncoderVersions) -> None:
        self._model, self._encoders, self._check = model, encoders, FactCheck()
        self._composer = (
            model if isinstance(model, Composer) else Composer.start(ModelOptions(), encoders, [])
        )
        self._fallbacks: Counter[str] = Counter()

    def as_written(self, playlists: Sequence[PlaylistInputs]) -> list[Suggestion]:
        """Each playlist's best caption, to be scored. A paper's model is measured uncorrected."""
        if self._model.is_held_to_the_profile:
            return [best for [best] in self.alternatives(playlists, 1)]
        captions = self._model.caption(playlists, self._encoders)
        return [
            self._judged(caption, playlist) for caption, playlist in zip(captions, playlists, strict=True)
        ]

    def alternatives(self, playlists: Sequence[PlaylistInputs], wanted: int) -> list[list[Suggestion]]:
        """For each playlist, from one to `wanted` captions that passed the fact check."""
        found = []
        for playlist, drafts, why_none in self._drafts(playlists, wanted):
            passed = [self._judged(caption, playlist) for caption in self._passing(drafts, playlist)]
            found.append(
                passed
                or [each for each, _ in zip(self._stand_ins(playlist, why_none), range(wanted), strict=False)]
            )
        return found

    def with_free_titles(self, playlists: Sequence[PlaylistInputs], taken: Taken) -> list[Suggestion]:
        """A caption for each playlist, with its own title or one that is not `taken`. Adds to `taken`."""
        chosen = []
        for playlist, drafts, why_none in self._drafts(playlists, 1):
            passed = list(self._passing(drafts, playlist))
            offers = (self._judged(caption, playlist) for caption in self._with_more(passed, playlist))
            chosen.append(
                free := _first_free(
                    chain(
                        offers, self._stand_ins(playlist, why_none if not passed else "Its titles were taken")
                    ),
                    playlist,
                    taken,
                )
            )
            taken.add(None if playlist.title else free.title, free.description)
        return chosen

    def warn_of_stand_ins(self) -> None:
        for cause, n in self._fallbacks.most_common(3):
            log.warning("The built-in model wrote %d of the captions instead. %s", n, cause)
        self._fallbacks.clear()

    def _drafts(
        self, playlists: Sequence[PlaylistInputs], wanted: int
    ) -> Iterator[tuple[PlaylistInputs, list[Caption], str]]:
        for playlist, drafts, fault in self._model.drafts(playlists, self._encoders, wanted):
            yield playlist, drafts, fault or "The model's own failed the fact check"

    def _with_more(self, passed: list[Caption], playlist: PlaylistInputs) -> Iterator[Caption]:
        yield from passed
        if type(self._model) is Composer:
            yield from self._composer.candidates(playlist)
        elif passed:
            [more] = self._model.alternatives([playlist], self._encoders, _MORE_FOR_A_FREE_TITLE)
            yield from self._passing(more, playlist)

    def _passing(self, drafts: Sequence[Caption], playlist: PlaylistInputs) -> Iterator[Caption]:
        """The drafts that pass the fact check.

        A network may hear what no tag says, so its caption fails only if the profile rules it out.
        """
        refused = {Verdict.CONTRADICTED, *([Verdict.UNKNOWN] if self._model.is_held_to_the_profile else [])}
        for caption in dict.fromkeys(replace(each, title=playlist.title or each.title) for each in drafts):
            if refused.isdisjoint(claim.verdict for claim in self._claims(caption, playlist)):
                yield caption

    def _stand_ins(self, playlist: PlaylistInputs, cause: str) -> Iterator[Suggestion]:
        notes = [] if type(self._model) is Composer else [f"{STAND_IN} {cause}"]
        self._fallbacks.update([cause.partition(" (")[0]] if notes else [])
        return (self._judged(caption, playlist, notes) for caption in self._composer.candidates(playlist))

    def _claims(self, caption: Caption, playlist: PlaylistInputs) -> list[Claim]:
        """The caption's claims, leaving out a title that the user gave."""
        checked = Caption("", caption.description) if playlist.title else caption
        return self._check.claims(checked, playlist.profile, playlist.asked)

    def _judged(self, caption: Caption, playlist: PlaylistInputs, notes: Sequence[str] = ()) -> Suggestion:
        claims, profile = self._claims(caption, playlist), playlist.profile
        return Suggestion(
            caption.title, caption.description, confidence(claims, profile), evidence(claims, profile, notes)
        )


def _first_free(offers: Iterator[Suggestion], playlist: PlaylistInputs, taken: Taken) -> Suggestion:
    """The first offer with a free title and a fresh description. If no title is free, one gets a number."""
    seen, with_free_title = [], []
    for offer in offers:
        seen.append(offer)
        if playlist.title or not taken.titles[Taken.key(offer.title)]:
            if not taken.is_worn(offer.description):
                return offer
            with_free_title.append(offer)
    if with_free_title:
        return min(with_free_title, key=lambda offer: Taken.key(offer.description) in taken.descriptions)
    numbered = (f"{seen[0].title} {number}" for number in count(2))
    return replace(seen[0], title=next(each for each in numbered if not taken.titles[Taken.key(each)]))
