"""Turns what a model writes into captions for people: checked, with their evidence, and with free titles."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.claims import Claim, Support
from linernotes.models.captioners.checking.evidence import confidence, evidence
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.models.captioners.checking.hints import Request
from linernotes.models.captioners.checking.limits import broken_limits
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.captioners.taken import Taken
from linernotes.settings.captions import ENGLISH
from linernotes.settings.models import ModelOptions

log = logging.getLogger("linernotes")

STAND_IN = "The built-in model wrote this."
_DRAFTS_FOR_A_FREE_TITLE = 2


@dataclass(frozen=True)
class Suggestion:
    """A caption, and how far to trust it."""

    title: str
    description: str
    confidence: float
    """From 0 to 1: how well the tracks bear it out. It is not a probability."""
    evidence: str
    """What it rests on, in words."""


class Publisher:
    """Applies the one check to any model's captions. The built-in model stands in if none passes."""

    def __init__(self, model: CaptionModel, encoders: EncoderVersions) -> None:
        if refusal := model.recipe.other_encoder(encoders):
            raise LinernotesError(f"{refusal}: set the encoder back, or train again with `linernotes run`")
        self._model, self._check = model, FactCheck()
        self._built_in = model.stand_in or Composer.start(ModelOptions(), encoders, [])
        self._stand_ins: Counter[str] = Counter()
        self._unwritten: Counter[str] = Counter()
        self._left_out: dict[str, None] = {}

    def as_written(self, playlists: Sequence[PlaylistInputs]) -> list[Suggestion]:
        """Each playlist's best caption, to be scored. A paper's model is measured uncorrected."""
        if self._model.is_scored_as_published:
            unruled = [replace(each, rejected=frozenset()) for each in playlists]
            return [best for [best] in self.alternatives(unruled, 1)]
        pairs = zip(self._model.caption(playlists), playlists, strict=True)
        return [_suggestion(each, self._check.claims(each, given.profile), given) for each, given in pairs]

    def alternatives(self, playlists: Sequence[PlaylistInputs], wanted: int) -> list[list[Suggestion]]:
        """For each playlist, up to `wanted` captions. There is none if none keeps the house's rules."""
        return [
            self._published(playlist, drafts, fault, wanted, Taken())
            for playlist, drafts, fault in self._model.drafts(playlists, wanted, Taken())
        ]

    def with_free_titles(self, playlists: Sequence[PlaylistInputs], taken: Taken) -> list[Suggestion | None]:
        """Each playlist's caption, if any passes, with its own title or a free one. Adds to `taken`."""
        chosen: list[Suggestion | None] = []
        for playlist, drafts, fault in self._model.drafts(playlists, _DRAFTS_FOR_A_FREE_TITLE, taken):
            if self._model is not self._built_in:
                drafts = [each for each in drafts if playlist.title or not taken.uses_of(each.title)]
            found = self._published(playlist, drafts, fault or "Its titles were taken", 1, taken)
            if not (best := next(iter(found), None)):
                chosen.append(None)
                continue
            if not playlist.title and taken.uses_of(best.title):
                numbered = (f"{best.title} {number}" for number in count(2))
                free = next(each for each in numbered if not taken.uses_of(each))
                if not any(broken_limits(playlist.rules, title=free)):  # a repeat is the lesser fault
                    best = replace(best, title=free)
            taken.add(None if playlist.title else best.title, best.description)
            chosen.append(best)
        return chosen

    @property
    def why_none(self) -> str:
        return next(iter(self._unwritten), "")

    def warn(self, of_hints: bool = False) -> None:
        """Logs why the built-in model stood in, and what was left out of a hint."""
        for cause, n in self._stand_ins.most_common(3):
            log.warning("The built-in model wrote %d of the captions instead. %s", n, cause)
        for cause, n in self._unwritten.most_common(3):
            log.warning("%d playlists got no caption. %s", n, cause)
        for sentence in self._left_out if of_hints else ():
            log.warning("%s", sentence)

    def _published(
        self, playlist: PlaylistInputs, drafts: Iterable[Caption], fault: str, wanted: int, taken: Taken
    ) -> list[Suggestion]:
        request, refusals, writer, notes = Request.of(playlist), list[str](), self._model, list[str]()
        if playlist.language != ENGLISH and not writer.writes_any_language:
            raise LinernotesError(
                f'Only a language model writes in {playlist.language!r}: set `name = "llm"` under [model]'
            )
        passed = list(islice(self._passing(writer, playlist, request, drafts, refusals), wanted))
        cause = f"The model's own was refused ({refusals[0]})" if refusals else fault
        if not passed and writer is not self._built_in and playlist.language == ENGLISH:
            self._stand_ins[cause.partition(" (")[0]] += 1
            writer, notes = self._built_in, [f"{STAND_IN} {cause}"]
            drafts = next(writer.drafts([playlist], wanted, taken))[1]
            passed = list(islice(self._passing(writer, playlist, request, drafts, refusals), wanted))
        if not passed:
            self._unwritten[cause] += 1
        notes += ["Only its names were checked, since it is not in English"] * (playlist.language != ENGLISH)
        published: list[Suggestion] = []
        for caption, claims in passed:
            left_out = list(request.left_out(caption, claims, writer.reads_any_hint))
            self._left_out |= dict.fromkeys(() if published else left_out)
            published.append(_suggestion(caption, claims, playlist, [*notes, *left_out]))
        return published

    def _passing(
        self,
        writer: CaptionModel,
        playlist: PlaylistInputs,
        request: Request,
        drafts: Iterable[Caption],
        refusals: list[str],
    ) -> Iterator[tuple[Caption, list[Claim]]]:
        """The drafts that say nothing which is ruled out. The built-in model's say only what is supported."""
        refused = {Support.RULED_OUT, *([Support.UNVERIFIED] if writer is self._built_in else [])}
        in_title = [claim for claim in request.titled if claim.support is Support.SUPPORTED]
        check, seen = FactCheck(is_english=playlist.language == ENGLISH), set()
        for draft in drafts:
            own = Caption("", draft.description) if playlist.title else draft  # the user's is not judged
            claims = check.claims(own, playlist.profile, playlist.asked)
            faults = [f"{claim.name}: {claim.reason}" for claim in claims if claim.support in refused]
            faults += broken_limits(playlist.rules, **vars(own))
            faults += ["it has no description"] * (not own.description)
            faults += ["an editor rejected it"] * ((playlist.language, own.description) in playlist.rejected)
            if faults:
                refusals.append("; ".join(dict.fromkeys(faults)))
            elif request.is_inverted_by(own, claims):
                refusals.append("it goes against the hint")
            elif own not in seen:
                seen.add(own)
                yield replace(draft, title=playlist.title or draft.title), in_title + claims


def _suggestion(
    caption: Caption, claims: Sequence[Claim], playlist: PlaylistInputs, notes: Sequence[str] = ()
) -> Suggestion:
    profile = playlist.profile
    return Suggestion(
        caption.title, caption.description, confidence(claims, profile), evidence(claims, profile, notes)
    )
