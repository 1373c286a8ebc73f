"""Reads what a user asks of a caption, and finds what a caption leaves out or goes against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import regex

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.claims import Claim, Support
from linernotes.models.captioners.checking.fact_check import FactCheck

_NO = (
    r"\b(?:no(?:t|n|ne|r|thing)?(?![ -](?:stop|but|only|just)\b)|never(?![ -]ending)|neither|without|avoid"
    r"|less|except|skip|minus|exclud\w+|hate|(?:do|does|is|are|ca)n['’]?t|leave out|instead of"
    r"|(?:rather|other) than|(?:anything|anyone|everything|all) but)[ -]"
)
_DENIAL = regex.compile(rf"(?i){_NO}(?:(?:too|so|very|any|more|say|mention|want|by) )*")
# "No rock, pop or jazz" is one wish, and "less rock more jazz" is two.
_BETWEEN_WISHES = regex.compile(
    rf"(?i)[;.!]\s+|,\s+(?!(?<={_NO}[^;.!]*)[^;.!]{{0,40}}\bn?or\b)"
    r"|(?<!\b(?:(?:any|every|no)thing|anyone|all)) but "
    rf"|(?<={_NO}[^;.!]*\w)(?: and)? (?=(?:more|just|only) )"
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
        request, profile, known = cls(), playlist.profile, vocabulary()
        for _, claims, _ in _wishes(playlist.title or "", profile, "title"):
            request.titled += [claim for claim in claims if not claim.is_denied]
            # "Not Too Sad" is a wish, but "No Country for Old Men" is none.
            request.unwanted |= {claim.name for claim in claims if claim.is_denied and claim.kind == "feel"}
        for wish, claims, denial in _wishes(playlist.hint or "", profile, "description"):
            request.wanted += [claim for claim in claims if not claim.is_denied and claim.kind != "outside"]
            request.unwanted |= {claim.name for claim in claims if claim.is_denied}
            if denial:
                request.unwanted |= set(map(plain, regex.split(", | n?or | and ", denial))) - {""}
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
                is_true = claim.support is Support.SUPPORTED
                cause = "no wording has it" if is_true else "the tracks do not bear it out"
                yield f"The hint's “{claim.name}” is left out, since {cause} ({claim.reason})"
        for wish in () if reads_any_hint else filter(None, [*self.unread, self.purpose]):
            if plain(wish) not in words:
                yield f"The hint's “{wish}” is left out, since this model cannot work it in"


def _wishes(text: str, profile: Profile, part: str) -> Iterator[tuple[str, list[Claim], str]]:
    """Each wish with its claims and the words that it denies. "No Doubt" and "Dr. Dre" stay names."""
    masked = text = text.strip().rstrip(".")
    claims, start = FactCheck().in_text(text, profile, part), 0
    for name in (each for each in claims if each.kind in ("artist", "song") and " " in each.name):
        masked = masked[: name.start].ljust(name.end, "x") + masked[name.end :]
    for gap in _BETWEEN_WISHES.finditer(f"{masked}; " if text else ""):
        end = min(gap.start(), len(text))
        denied = found.end() if (found := _DENIAL.search(masked, start, end)) else end
        own = [
            replace(each, is_denied=each.start >= denied or text[each.end :].lower().startswith("-free"))
            for each in claims
            if start <= each.start < end
        ]
        yield from [(text[start:end], own, text[denied:end])] if start < end else ()
        start = gap.end()
