"""What training learns from a home's captions: their form, and never a playlist's facts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import median
from typing import Literal, Self

import numpy as np
import regex
from pydantic import BaseModel

from linernotes.features.dataset.training_set import Example
from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.captioners.composing.angle import is_solo
from linernotes.models.captioners.composing.phrasing import phrasebook
from linernotes.models.captioners.fact_check import Claim, FactCheck, Verdict

_CAPTIONS_THAT_MAKE_A_STYLE = 5
_SHARE_THAT_MAKES_A_HABIT = 0.7
_SHARE_THAT_MAKES_A_FORMULA = 0.25
_NEIGHBOURS = 7
_ALIKE = 0.8
_NEIGHBOURS_WHO_AGREE = 3

Case = Literal["as written", "lower", "upper", "sentence"]


class Pattern(BaseModel):
    """A wording that editors use for several playlists, with slots for what differs between them."""

    text: str
    is_solo: bool
    share: float
    """Of the captions of playlists of its kind: one artist's, or not."""
    learned_from: list[int]

    @property
    def is_formula(self) -> bool:
        return self.share >= _SHARE_THAT_MAKES_A_FORMULA


class Style(BaseModel):
    words: float | None = None
    """The usual length of a description."""
    title_case: Case = "as written"
    description_case: Case = "as written"
    ending: str = "."
    titles: list[Pattern] = []
    descriptions: list[Pattern] = []


class Described(BaseModel):
    """A training playlist: its caption, and what it is like."""

    caption: Caption
    traits: dict[str, float]
    said: list[str]
    """The moods and occasions that its caption names."""
    author: str | None = None


class House(BaseModel):
    style: Style = Style()
    authors: dict[str, Style] = {}
    described: list[Described] = []

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        read = [_Reading(at, example) for at, example in enumerate(examples)]
        by_author: dict[str | None, list[_Reading]] = defaultdict(list)
        for each in read:
            by_author[each.example.author].append(each)
        return cls(
            style=_style(read),
            authors={
                name: _style(own)
                for name, own in by_author.items()
                if name and len(own) >= _CAPTIONS_THAT_MAKE_A_STYLE
            },
            described=[each.described() for each in read],
        )

    def likeness(self, profile: Profile) -> np.ndarray:
        """The cosine between a profile and each training playlist's."""
        columns, matrix = self._traits
        traits = _traits(profile)
        asked = np.array([traits.get(name, 0) for name in columns], np.float32)
        # BLAS sometimes warns of invalid values in so small a product, though there are none.
        return np.einsum("ij,j", matrix, asked) / (np.linalg.norm(list(traits.values())) or 1)

    def nearest(self, likeness: np.ndarray, count: int, author: str | None = None) -> list[int]:
        ranked = np.argsort(-likeness, kind="stable").tolist()
        return [at for at in ranked if author is None or self.described[at].author == author][:count]

    def usually_said(self, likeness: np.ndarray, author: str | None) -> list[str]:
        """The moods and occasions that several editors gave to playlists like this one."""
        alike = [at for at in self.nearest(likeness, _NEIGHBOURS, author) if likeness[at] >= _ALIKE]
        counts = Counter(name for at in alike for name in self.described[at].said)
        return [name for name, count in counts.most_common() if count >= _NEIGHBOURS_WHO_AGREE]

    def suits(self, pattern: Pattern, likeness: np.ndarray, solo: bool) -> bool:
        """Whether a pattern fits the playlist.

        A formula fits any of its kind, and a rarer one only similar ones.
        """
        is_near = pattern.is_formula or solo or likeness[pattern.learned_from].max() >= _ALIKE
        return pattern.is_solo == solo and bool(is_near)

    @cached_property
    def _traits(self) -> tuple[list[str], np.ndarray]:
        columns = sorted({name for each in self.described for name in each.traits})
        rows = [[each.traits.get(name, 0) for name in columns] for each in self.described]
        matrix = np.array(rows, np.float32).reshape(len(rows), len(columns))
        return columns, matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-6)


def _traits(profile: Profile) -> dict[str, float]:
    known = vocabulary().genres
    traits = {f"genre {fact.name}": fact.share for fact in profile.genres if fact.name in known}
    traits |= {
        f"{kind} {fact.name}": fact.share for kind in ("feel", "themes") for fact in getattr(profile, kind)
    }
    return {name: share for name, share in traits.items() if share >= 0.2} | (
        {"solo": 1.5} if is_solo(profile) else {}
    )


class _Reading:
    """One training caption, with its facts turned into slots."""

    def __init__(self, position: int, example: Example) -> None:
        self.position, self.example, self.is_solo = position, example, is_solo(example.inputs.profile)
        self.claims = FactCheck().claims(example.caption, example.inputs.profile)

    def described(self) -> Described:
        said = {claim.name for claim in self.claims if claim.kind in ("feel", "occasion")}
        example = self.example
        return Described(
            caption=example.caption,
            traits=_traits(example.inputs.profile),
            said=sorted(said),
            author=example.author,
        )

    def pattern(self, part: str) -> tuple[str, tuple[str, ...]] | None:
        """The wording and what filled its slots. None if it holds a fact that no slot can stand for."""
        text, pieces, done = getattr(self.example.caption, part), [], 0
        slots: dict[tuple[str, str], str] = {}
        for claim in sorted(
            (claim for claim in self.claims if claim.part == part), key=lambda claim: claim.start
        ):
            if claim.kind in ("feel", "occasion"):
                continue
            slot = slots.get((claim.kind, claim.name)) or _free_slot(claim, text, set(slots.values()))
            if slot is None:
                return None
            slots[claim.kind, claim.name] = slot
            pieces += [_escaped(text[done : claim.start]), f"{{{slot}}}"]
            done = claim.end
        return "".join(pieces) + _escaped(text[done:]), tuple(name for _, name in slots)


def _free_slot(claim: Claim, text: str, used: set[str]) -> str | None:
    is_long = claim.end - claim.start > len("'80s")
    slots = {"artist": "abc", "genre": ["genre"], "decade": ["long_decade" if is_long else "decade"]}.get(
        claim.kind, ()
    )
    is_backed = claim.verdict is Verdict.SUPPORTED and not (
        claim.kind == "decade" and "s" not in text[claim.start : claim.end]
    )
    return next((slot for slot in slots if slot not in used), None) if is_backed else None


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _style(read: Sequence[_Reading]) -> Style:
    if len(read) < _CAPTIONS_THAT_MAKE_A_STYLE:
        return Style()
    titles, descriptions = (
        [getattr(each.example.caption, part) for each in read] for part in ("title", "description")
    )
    endings: dict[str, Callable[[str], bool]] = {
        "!": lambda text: text.endswith("!"),
        "": lambda text: text[-1:].isalnum(),
    }
    return Style(
        words=median(len(caption_words(text)) for text in descriptions),
        title_case=_case(titles, is_title=True),
        description_case=_case(descriptions, is_title=False),
        ending=next((ending for ending, has in endings.items() if _is_habit(descriptions, has)), "."),
        titles=_patterns(read, "title"),
        descriptions=_patterns(read, "description"),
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


def _patterns(read: Sequence[_Reading], part: str) -> list[Pattern]:
    """The wordings that editors used more than once, with different facts in their slots."""
    uses: dict[tuple[str, bool], dict[int, tuple[str, ...]]] = defaultdict(dict)
    for each in read:
        if found := each.pattern(part):
            uses[found[0], each.is_solo][each.position] = found[1] or tuple(
                each.example.inputs.profile.lead_artists[:1]
            )
    of_kind = Counter(each.is_solo for each in read)
    generic, patterns = set(phrasebook()["generic_words"].split()), []
    for (text, solo), fills in uses.items():
        pattern = Pattern(
            text=text, is_solo=solo, share=len(fills) / of_kind[solo], learned_from=list(fills)[:50]
        )
        own_words = regex.sub(r"\{\w+\}", " ", text)
        is_common = pattern.is_formula and len(fills) >= _CAPTIONS_THAT_MAKE_A_STYLE
        # In a title every word has a capital, so a name could not be told from an ordinary word.
        is_plain = generic.issuperset(plain(own_words).split()) or (
            is_common and part == "description" and not regex.search(r"\d", own_words)
        )
        has_slot = own_words != text and text != "{genre}"  # a bare genre is no title of the house's
        if len(set(fills.values())) > 1 and is_plain and (has_slot or (solo and part == "description")):
            patterns.append(pattern)
    return sorted(patterns, key=lambda pattern: (-pattern.share, pattern.text))
