"""Reads what a user asks of a caption, and finds what a caption leaves out or goes against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import regex

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.claims import Claim, Support
from linernotes.models.captioners.checking.fact_check import FactCheck

_BETWEEN_WISHES = regex.compile(r"(?i)[,;.!]\s+|\s+but\s+")
_DENIAL = regex.compile(
    r"\b(?:no|not|non|never|nothing|without|avoid|less|except|dont)\b(?: (?:too|so|very|any|say|mention))* "
)
_PURPOSE = regex.compile(r"(?i)for \S.{0,60}")


@dataclass
class Request:
    """What the title and the hint ask for."""

    wanted: list[Claim] = field(default_factory=list)
    """From the hint, whether the tracks bear it out or not."""
    titled: list[Claim] = field(default_factory=list)
    unwanted: set[str] = field(default_factory=set)
    """The names of facts, and plain words."""
    unnamed: set[str] = field(default_factory=set)
    """The house's unnamed artists, in plain words."""
    purpose: str | None = None
    """Such as "for a long run"."""
    unread: list[str] = field(default_factory=list)
    """Parts of the hint in which no fact was found."""

    @classmethod
    def of(cls, playlist: PlaylistInputs) -> "Request":
        check, profile, known = FactCheck(), playlist.profile, vocabulary()
        request = cls(
            titled=[
                each for each in check.in_text(playlist.title or "", profile, "title") if not each.is_denied
            ]
        )
        for wish in filter(None, _BETWEEN_WISHES.split((playlist.hint or "").strip().rstrip("."))):
            claims, denial = check.in_text(wish, profile, "description"), _DENIAL.search(plain(wish))
            request.wanted += [claim for claim in claims if not claim.is_denied and claim.kind != "outside"]
            request.unwanted |= {claim.name for claim in claims if claim.is_denied}
            if denial:
                request.unwanted |= set(regex.split(" n?or | and ", plain(wish)[denial.end() :]))
            elif _PURPOSE.fullmatch(wish) and all(each.support is not Support.RULED_OUT for each in claims):
                request.purpose = f"for{wish[3:]}"
            elif all(claim.kind == "outside" for claim in claims):
                request.unread.append(wish)
        request.unnamed = {plain(name).removeprefix("the ") for name in playlist.rules.unnamed_artists}
        # Who wants nothing mellow wants nothing calm, and nothing to unwind to.
        request.unwanted |= {
            each for name in request.unwanted & known.feels.keys() for each in known.feels[name].moods
        }
        request.unwanted |= {
            name for name, each in known.occasions.items() if request.unwanted & {*each.suits[:1]}
        }
        return request

    def bars(self, name: str) -> bool:
        """Whether a fact is unwanted, or is a form of a genre that is."""
        return bool(self.unwanted) and not self.unwanted.isdisjoint(vocabulary().lineage(name))

    def is_inverted_by(self, caption: Caption, claims: Sequence[Claim]) -> bool:
        words = f" {plain(f'{caption.title} {caption.description}')} " if self.unwanted else ""
        return any(f" {plain(each)} " in words for each in self.unwanted) or any(
            self.bars(each.name) for each in claims
        )

    def left_out(self, caption: Caption, claims: Sequence[Claim], reads_any_hint: bool) -> Iterator[str]:
        """A sentence for each part of the hint that the caption does not follow."""
        said, words = {claim.name for claim in claims}, plain(f"{caption.title} {caption.description}")
        for claim in self.wanted:
            if claim.name not in said:
                cause = (
                    "no wording has it"
                    if claim.support is Support.SUPPORTED
                    else "the tracks do not bear it out"
                )
                yield f"The hint's “{claim.name}” is left out, since {cause} ({claim.reason})"
        for wish in () if reads_any_hint else filter(None, [*self.unread, self.purpose]):
            if plain(wish) not in words:
                yield f"The hint's “{wish}” is left out, since this model cannot work it in"
