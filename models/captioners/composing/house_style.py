"""What training learns from a home's captions: their form, and never a playlist's facts."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import median
from typing import Literal, Self

import regex
from pydantic import BaseModel

from linernotes.features.dataset.training_set import Example
from linernotes.features.profiles.profile import Profile
from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.captioners.checking.claims import Support
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.models.captioners.composing.subject import SOLO, is_solo
from linernotes.models.captioners.composing.wording import Needs, Wording

_CAPTIONS_THAT_MAKE_A_STYLE = 5
_SHARE_THAT_MAKES_A_HABIT = 0.7
_SHARE_THAT_MAKES_A_FORMULA = 0.25
_SLOTS = {"artist": "abc", "genre": ["genre"], "decade": ["decade"]}

Case = Literal["as written", "lower", "upper", "sentence"]


class Formula(BaseModel):
    """A wording that editors use again and again, such as "This Is {a}"."""

    text: str
    is_solo: bool
    share: float
    """Of the captions of playlists of its kind: one artist's, or not."""


class Style(BaseModel):
    words: float | None = None
    """The usual length of a description."""
    title_case: Case = "as written"
    description_case: Case = "as written"
    ending: str = "."
    titles: list[Formula] = []
    descriptions: list[Formula] = []

    def formulas(self, profile: Profile) -> list[Wording]:
        needs = Needs(((SOLO,),) if is_solo(profile) else ())
        return [
            Wording(part, each.text, needs)
            for part, learned in (("title", self.titles), ("description", self.descriptions))
            for each in learned
            if each.is_solo == is_solo(profile) and each.share >= _SHARE_THAT_MAKES_A_FORMULA
        ]

    def apply(self, caption: Caption, names: Sequence[str]) -> Caption:
        """The caption in the editors' usual letter case, and with their ending."""
        description = regex.sub(r"(?<=[\w”])\.$", self.ending, caption.description)
        return Caption(
            _cased(caption.title, self.title_case, names), _cased(description, self.description_case, names)
        )


class Described(BaseModel):
    """A training playlist: its caption, and what it is like."""

    caption: Caption
    traits: dict[str, float]
    author: str | None = None


class House(BaseModel):
    style: Style = Style()
    authors: dict[str, Style] = {}
    described: list[Described] = []

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        by_author: dict[str | None, list[Example]] = defaultdict(list)
        for each in examples:
            by_author[each.author].append(each)
        return cls(
            style=_style(examples),
            authors={
                name: _style(own)
                for name, own in by_author.items()
                if name and len(own) >= _CAPTIONS_THAT_MAKE_A_STYLE
            },
            described=[
                Described(caption=each.caption, traits=traits_of(each.inputs.profile), author=each.author)
                for each in examples
            ],
        )

    def nearest(self, profile: Profile, count: int, author: str | None = None) -> list[Caption]:
        """The captions of the training playlists that are most like this one."""
        traits = traits_of(profile)

        def likeness(other: Described) -> float:
            shared = sum(share * other.traits.get(name, 0) for name, share in traits.items())
            return shared / (math.hypot(*other.traits.values()) or 1)

        own = (each for each in self.described if author in (None, each.author))
        return [each.caption for each in sorted(own, key=likeness, reverse=True)[:count]]


def traits_of(profile: Profile) -> dict[str, float]:
    kinds = {"genre": profile.genres, "feel": profile.feel, "themes": profile.themes}
    traits = {
        f"{kind} {fact.name}": fact.share
        for kind, facts in kinds.items()
        for fact in facts
        if fact.share >= 0.2
    }
    return traits | ({"solo": 1.5} if is_solo(profile) else {})


def _style(examples: Sequence[Example]) -> Style:
    if len(examples) < _CAPTIONS_THAT_MAKE_A_STYLE:
        return Style()
    titles, descriptions = (
        [getattr(each.caption, part) for each in examples] for part in ("title", "description")
    )
    exclaims = _is_habit(descriptions, lambda text: text.endswith("!"))
    return Style(
        words=median(len(caption_words(text)) for text in descriptions),
        title_case=_case(titles, is_title=True),
        description_case=_case(descriptions, is_title=False),
        ending="!" if exclaims else "" if _is_habit(descriptions, lambda text: text[-1:].isalnum()) else ".",
        titles=_formulas(examples, "title"),
        descriptions=_formulas(examples, "description"),
    )


def _is_habit(texts: Sequence[str], has: Callable[[str], bool]) -> bool:
    return sum(map(has, texts)) >= _SHARE_THAT_MAKES_A_HABIT * max(len(texts), 1)


def _case(texts: Sequence[str], is_title: bool) -> Case:
    cased = [text for text in texts if text.lower() != text.upper()]
    if _is_habit(cased, str.isupper):
        return "upper"
    if _is_habit(cased, lambda text: text[0].islower()):
        return "lower"
    several_words = [text for text in cased if " " in text]
    return (
        "sentence" if is_title and _is_habit(several_words, lambda text: text[1:].islower()) else "as written"
    )


def _cased(text: str, case: Case, names: Sequence[str]) -> str:
    """Names keep their own case, unless all is in capitals."""
    if case in ("as written", "upper"):
        return text.upper() if case == "upper" else text
    kept = [
        *map(regex.escape, sorted(names, key=len, reverse=True)),
        r"R&B|\b\p{Lu}{2,}\b" if case == "sentence" else "(?!)",
    ]
    lowered = "".join(
        piece if at % 2 else piece.lower()
        for at, piece in enumerate(regex.split(f"({'|'.join(kept)})", text))
    )
    return text[:1] + lowered[1:] if case == "sentence" else lowered


def _formulas(examples: Sequence[Example], part: str) -> list[Formula]:
    """The wordings that editors gave to many playlists, with different facts in their slots."""
    uses: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for each in examples:
        profile, written = each.inputs.profile, getattr(each.caption, part)
        if (text := _with_slots(written, profile, part)) and (
            text != written or (is_solo(profile) and part != "title")
        ):
            uses[text, is_solo(profile)].append(written if text != written else profile.artists[0].name)
    of_kind = Counter(is_solo(each.inputs.profile) for each in examples)
    return [
        Formula(text=text, is_solo=solo, share=share)
        for (text, solo), fills in sorted(uses.items())
        if len(fills) >= 3 and len(set(fills)) > 1 and text != "{genre}"
        if (share := len(fills) / of_kind[solo]) >= _SHARE_THAT_MAKES_A_FORMULA
    ]


def _with_slots(text: str, profile: Profile, part: str) -> str | None:
    """The text with slots for its facts. None if it holds a fact that no slot can stand for."""
    slots: dict[str, str] = {}
    pieces, done = [], 0
    for claim in sorted(FactCheck().in_text(text, profile, part), key=lambda claim: claim.start):
        if claim.kind not in ("feel", "occasion"):
            free = (slot for slot in _SLOTS.get(claim.kind, ()) if slot not in slots.values())
            if claim.support is not Support.SUPPORTED or not slots.setdefault(claim.name, next(free, "")):
                return None
            pieces += [text[done : claim.start], f"{{{slots[claim.name]}}}"]
            done = claim.end
    return None if "{" in text else "".join(pieces) + text[done:]
