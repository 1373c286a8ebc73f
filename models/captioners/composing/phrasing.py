"""Fills the phrasings of `phrasings.toml` with the facts of an angle."""

import math
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random
from string import Formatter
from typing import Any

import regex

from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.models.captioners.composing.angle import Angle

_SMALL_WORDS = {"a", "and", "at", "by", "for", "in", "of", "on", "the", "to", "with", "'n'", "about"}
_PLAIN_SONG = regex.compile(r"[^()\[\]“”\":]{1,40}")
_PLURAL = regex.compile(r"(?<!blue|s|beat)s$|lo-fi beats$|noise$")
_SLOT = regex.compile(r"\{\w+\}")
NAME_SLOTS = ("a", "b", "c", "names", "many", "song", "song2")


@dataclass(frozen=True)
class Phrasing:
    text: str
    weight: float = 1

    @property
    def slots(self) -> frozenset[str]:
        return _slots(self.text)


@cache
def _slots(text: str) -> frozenset[str]:
    return frozenset(name for _, name, _, _ in Formatter().parse(text) if name)


@cache
def phrasebook() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "phrasings.toml").read_text(encoding="utf-8"))


def fitting(section: str, conditions: frozenset[str]) -> Iterator[list[Phrasing]]:
    """The groups of a section whose conditions are met."""
    for group in phrasebook()[section]:
        wanted, unwanted = (group.get(key, "").split() for key in ("when", "unless"))
        if all(conditions.intersection(each.split("/")) for each in wanted) and conditions.isdisjoint(
            unwanted
        ):
            yield [Phrasing(text, group.get("weight", 1)) for text in group["texts"]]


def drawn(
    phrasings: Iterable[Phrasing], weight: Callable[[Phrasing], float], random: Random
) -> list[Phrasing]:
    """Shuffles the phrasings so that a heavier one tends to come earlier."""
    return sorted(phrasings, key=lambda each: -math.log(1 - random.random()) / max(weight(each), 1e-12))


class Slots:
    """The words for each slot. Each call of `draw` may choose others."""

    def __init__(
        self,
        angle: Angle,
        profile: Profile,
        random: Random,
        is_true: Callable[[str], bool],
        purpose: str | None,
    ) -> None:
        """`purpose` is the user's own phrase for what the playlist is for."""
        self._angle, self._profile, self._random = angle, profile, random
        sounds = [_sound(genre, "soft" in angle.conditions) for genre in angle.genres or angle.side_genres]
        self._fixed = _without_gaps(
            genre=" and ".join(map(_spelled, angle.genres)),
            side=" and ".join(map(_noun, angle.side_genres)),
            title_side=angle.side_genres[0].removesuffix(" music") if angle.side_genres else None,
            tinge=angle.tinge and _noun(angle.tinge),
            **dict(zip(("sub", "sub2"), map(_noun, angle.forms), strict=False)),
            decade=angle.decade and short_decade(angle.decade),
            long_decade=angle.decade,
            origin=angle.origin,
            era=" and ".join(map(short_decade, angle.era)),
            **dict(zip(("sound", "sound2"), sounds, strict=False)),
        )
        subjects = (self._fillable(group) for group in fitting("subjects", angle.conditions))
        subject = next(filter(None, subjects), [])
        most_slots = max((len(each.slots) for each in subject), default=0)
        groups = (
            [] if angle.conditions & {"pair", "anonymous", "solo"} else fitting("colours", angle.conditions)
        )
        colours = ([each.text for each in group if is_true(each.text)] for group in groups)
        purposes = [each.text for each in next(fitting("purposes", angle.conditions), [])]
        self._choices: dict[str, list[str]] = {
            "subject": [each.text for each in subject if len(each.slots) == most_slots],
            "adjective": [each.text for each in next(fitting("adjectives", angle.conditions), [])],
            "colour": next(filter(None, colours), []),
            "opener": [each.text for group in fitting("openers", angle.conditions) for each in group],
            "for": [purpose] if purpose else phrasebook()["occasions"].get(angle.occasion, purposes),
        }
        self.conditions = angle.conditions | ({"subject"} if subject else set())
        self.conditions |= {"asked_occasion"} if purpose else set()

    def _fillable(self, group: Sequence[Phrasing]) -> list[Phrasing]:
        return [each for each in group if each.slots <= self._fixed.keys()]

    def draw(self, n_names: int = 3, others_first: bool = False, named: int = 0) -> dict[str, str]:
        """Chooses the words for every slot.

        `others_first` shuffles the leading artists. `named` passes over those whom the title names.
        """
        choices = {name: self._random.choice(texts) for name, texts in self._choices.items() if texts}
        subject = (
            self._subject(choices.pop("subject"), choices.get("adjective")) if "subject" in choices else {}
        )
        return self._fixed | choices | subject | self._names(n_names, others_first, named)

    def _subject(self, wording: str, adjective: str | None) -> dict[str, str]:
        """The words for the slots that say what the playlist holds."""
        book, genres = phrasebook(), self._angle.genres
        in_titles = " & ".join(book["title_names"].get(name, name) for name in genres)
        plain = plural = wording.format(**self._fixed)
        kind = None
        if wording.endswith("{genre}"):
            kind = plain if genres[-1] in book["needs_music"] else plain.removesuffix(" music")
            plain = plain.removesuffix(_spelled(genres[-1])) + _noun(genres[-1])
            noun = book["track_nouns"].get(vocabulary().family(genres[-1]), "tracks")
            plural = plain if _PLURAL.search(kind) or kind.endswith(" music") else f"{kind} {noun}"
        felt = f"{adjective} " if adjective and "anonymous" not in self.conditions else ""
        return _without_gaps(
            plain=felt + plain if plain in ("songs", "tracks") else plain,
            music=felt + plain,
            songs=felt + plural,
            kind=kind,
            short=wording.format(**self._fixed | {"genre": in_titles}),
            title_genre=in_titles,
        )

    def _names(self, count: int, shuffled: bool, skipped: int) -> dict[str, str]:
        artists = self._angle.artists
        leading = list(artists[skipped if len(artists) >= skipped + 3 else 0 :][:5])
        if shuffled:
            self._random.shuffle(leading)
        named, n_artists = leading[:count], len(self._profile.artists)
        profile = self._profile
        songs = [
            bare
            for artist, title in zip(profile.sample_artists, profile.sample_titles, strict=True)
            if [artist] == named and _PLAIN_SONG.fullmatch(bare := regex.split(r" - | \(", title)[0])
        ]
        slots = dict(zip(("song", "song2"), dict.fromkeys(songs), strict=False))
        if len(named) > 1:
            slots["names"] = f"{', '.join(named[:-1])} and {named[-1]}"
        if n_artists > 3:  # or "and more" would promise others
            slots |= dict(zip("abc", leading, strict=False))
            slots |= {"many": f"{', '.join(named)} and more"} if len(named) > 1 else {}
        return slots | ({"a": named[0]} if named else {})


def _spelled(genre: str) -> str:
    """Capitalises the proper words in a genre's name, as in "Celtic punk"."""
    proper = phrasebook()["proper_words"].split()
    return " ".join(word.capitalize() if word in proper else word for word in genre.split())


def _noun(genre: str) -> str:
    return phrasebook()["nouns"].get(genre) or _spelled(genre)


def _sound(genre: str, is_soft: bool) -> str | None:
    sounds = phrasebook()["sounds"]
    return next(
        (sounds[name][-1 if is_soft else 0] for name in vocabulary().lineage(genre) if name in sounds), None
    )


def frame_of(description: str) -> str | None:
    """The phrasing that accounts for most of a description's words."""
    return next((text for text, shape in _frames() if shape.fullmatch(description)), None)


@cache
def _frames() -> list[tuple[str, regex.Pattern[str]]]:
    texts = {
        text: _SLOT.split(text.rstrip("."))
        for group in phrasebook()["descriptions"]
        for text in group["texts"]
    }
    return [
        (text, regex.compile(".+?".join(map(regex.escape, texts[text])) + ".?", regex.I))
        for text in sorted(texts, key=lambda text: -len("".join(texts[text])))
    ]


def _without_gaps(**slots: str | None) -> dict[str, str]:
    return {name: words for name, words in slots.items() if words}


def short_decade(decade: str) -> str:
    return decade[2:] if "1930s" <= decade <= "1990s" else decade


def fill_title(text: str, slots: Mapping[str, str]) -> str:
    cased = {name: words if name in NAME_SLOTS else title_case(words) for name, words in slots.items()}
    return text.format(**cased | ({"genre": cased["title_genre"]} if "title_genre" in cased else {}))


def fill_description(text: str, slots: Mapping[str, str]) -> str:
    """Fills a description's slots. It starts with a capital, unless a name without one comes first."""
    first = regex.match(r"\{(\w+)\}", text)
    if first and first[1] not in NAME_SLOTS:
        words = slots[first[1]]
        text = text.replace(first[0], "{first}", 1)
        slots = {**slots, "first": words[0].upper() + words[1:]}
    for name in NAME_SLOTS:
        if slots.get(name, "").endswith((".", "!", "?")):  # "Wham!" ends its sentence by itself
            text = text.replace(f"{{{name}}}.", f"{{{name}}}")
    return text.format(**slots)


def title_case(words: str) -> str:
    def cased(word: str) -> str:
        return regex.sub(r"(?<=^|-)\p{Ll}", lambda letter: letter[0].upper(), word)

    first, *rest = words.replace("drum and bass", "drum & bass").split()
    return " ".join([cased(first), *(word if word in _SMALL_WORDS else cased(word) for word in rest)])
