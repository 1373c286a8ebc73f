"""Fills a wording's slots from what may be said of a playlist."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from random import Random

import regex

from linernotes.features.profiles.artist_notes import plain_sound
from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.models.captioners.checking.fact_check import bare_title
from linernotes.models.captioners.composing.subject import LED, SOLO, Artist, Subject
from linernotes.models.captioners.composing.wording import SLOT, Wording, wordings

_SMALL_WORDS = regex.compile("an?|and|at|by|for|from|in|n|of|on|the|to|with|without")
_TAKES_AN = regex.compile(r"(?!Euro)[aeioAEIO8]|u(?!ni)|R&B")
_SLOT_IN_PLACE = regex.compile(rf"(^|[.?] )?(\b[Aa] )?{SLOT.pattern}")
_SECOND_STOP = regex.compile(r"(?<=[.!?])\.(?= |$)(?<!\.\.\.)")
_LOWER_CASE_WORD = regex.compile(r"(?<![\w'’])\p{Ll}+")
_SHORT_IN_A_TITLE = {f"{it} music" for it in ("classical", "dance", "electronic", "experimental", "Latin")}
_TRIED = 4
"""How many of the foremost artists may be passed over for one with a sound."""
_LONGEST_SONG = 32
_LEAST_COVER = {1: 0.55, 2: 0.45, 3: 0.35}
"""By the number of genres named, the share that they must surely cover. Several are heard as examples."""


@dataclass(frozen=True)
class Fit:
    """A wording that suits a playlist, before its slots are filled."""

    wording: Wording
    sureness: float
    said: tuple[str, ...]
    """The facts that it states, or needs."""
    genres: tuple[str, ...]


@dataclass(frozen=True)
class Filled:
    fit: Fit
    text: str
    names: tuple[str, ...]
    """The artists and songs in it."""

    @cached_property
    def _plain(self) -> str:
        return plain(reduce(lambda text, name: text.replace(name, " x "), self.names, self.text))

    @cached_property
    def genres(self) -> list[str]:
        return [vocabulary().spellings[each] for each in vocabulary().said_genres.findall(self._plain)]

    @cached_property
    def families(self) -> set[str]:
        return set(map(vocabulary().family, self.fit.genres))

    @cached_property
    def words(self) -> list[str]:
        """Its telling words, apart from names and genres."""
        rest = vocabulary().said_genres.sub("", self._plain).split()
        return [word.removesuffix("s") for word in rest if len(word) > 2 and not _SMALL_WORDS.fullmatch(word)]


class Filler:
    def __init__(self, subject: Subject, random: Random) -> None:
        known, self._subject, self._random = vocabulary(), subject, random
        listed = {fact.name for fact in subject.profile.genres} | known.genres.keys()
        genre, (era, of_era) = subject.best_of(sorted(subject.sure.keys() & listed)), subject.era()
        origin = subject.best_of(sorted(subject.sure.keys() & set(known.origins.values())))
        mood = subject.best_of(sorted(subject.sure.keys() & known.feels.keys() & wordings().phrases.keys()))
        occasion = subject.best_of(sorted(subject.sure.keys() & known.occasions.keys()))
        self._ranges = {1: ([genre], subject.sure[genre]) if genre else ([], 0.0)}
        self._ranges |= {count: subject.range_of(count) for count in (2, 3)}
        self._facts: dict[str, tuple[Sequence[str], float]] = {
            "era": (era, of_era),
            "decade": (era, of_era * (len(era) == 1)),
        }
        # A genre with a capital, such as K-pop, says where it is from by itself.
        for slot, name in (
            ("origin", origin if (genre or "any").replace("R&B", "r").islower() else None),
            ("mood", mood),
            ("for", occasion),
        ):
            self._facts[slot] = ([name], subject.sure[name]) if name else ([], 0)
        if subject.request.purpose:
            self._facts["for"] = (self._facts["for"][0], 1)

    def fit(self, wording: Wording, sureness: float) -> Fit | None:
        """The wording with what it would say, or None if a slot has no fact."""
        known, slots, sure = vocabulary().genres, wording.slots, self._subject.sure
        said = [max(names, key=lambda name: sure.get(name, 0)) for names in wording.needs.facts]
        genres = list(wording.needs.mix or [name for name in said if name in known][:1])
        count = 3 if "g3" in slots else 2 if "g2" in slots else int("genre" in slots)
        if count and not wording.needs.mix:
            genres, covered = self._ranges[count]
            if covered < _LEAST_COVER[count]:
                return None
            sureness = min(sureness, covered)
        for slot in slots & self._facts.keys():
            names, of_slot = self._facts[slot]
            said, sureness = [*said, *names[:1]], min(sureness, of_slot)
        return Fit(wording, sureness, tuple(sorted({*said, *genres})), tuple(genres)) if sureness else None

    def fill(self, fit: Fit) -> Filled | None:
        """The text, or None if the playlist lacks the artists or songs for it."""
        wording, is_title = fit.wording, fit.wording.part == "title"
        words = self._words(fit, is_title)
        names = self._names(
            fit, set(plain(SLOT.sub(lambda slot: words.get(slot[1], ""), wording.text)).split())
        )
        words |= {slot: text for slot, text in names.items() if slot.endswith("_sound")}
        words = names | ({slot: _title_case(text) for slot, text in words.items()} if is_title else words)
        if not all(words.get(slot) for slot in wording.slots):
            return None
        own = {
            slot: names[slot] for slot in sorted(wording.slots & names.keys()) if not slot.endswith("_sound")
        }

        def filled(found: regex.Match[str]) -> str:
            opening, article, slot = found.groups()
            text = words[slot]
            if article:
                return f"{opening or ''}{article.strip()}{'n' * bool(_TAKES_AN.match(text))} {text}"
            # A name such as "billy woods" keeps its small letter.
            return (opening or "") + (text if opening is None or slot in own else text[0].upper() + text[1:])

        return Filled(
            fit, _SECOND_STOP.sub("", _SLOT_IN_PLACE.sub(filled, wording.text)), tuple(own.values())
        )

    def _words(self, fit: Fit, is_title: bool) -> dict[str, str]:
        book, choose = wordings(), self._random.choice
        words = {
            slot: choose(book.phrases.get(names[0], names))
            for slot, (names, _) in self._facts.items()
            if names and slot in fit.wording.slots
        }
        if era := self._facts["era"][0]:
            words["era"] = words["decade"] = (" & " if is_title else " and ").join(
                name.removeprefix("19") for name in era
            )
        words |= {"for": purpose} if (purpose := self._subject.request.purpose) else {}
        for at, genre in enumerate(fit.genres, start=1):
            said = choose(book.phrases.get(genre, [genre]))
            words[f"g{at}"] = said.removesuffix(" music") if is_title and said in _SHORT_IN_A_TITLE else said
        return words | {"genre": words.get("g1", "")}

    def _names(self, fit: Fit, used: set[str]) -> dict[str, str]:
        """Artists for the slots a to d: one of each genre, and of sounds that repeat few words."""
        subject, slots, names = self._subject, fit.wording.slots, dict[str, str]()
        others = [
            *fit.wording.needs.facts,
            *(self._facts[slot][0] for slot in slots & {"era", "decade", "origin", "mood"}),
        ]
        is_about_one = any(each[0] in (SOLO, LED) for each in fit.wording.needs.facts)
        chosen: list[Artist] = []
        for at, letter in enumerate("abcd"):
            if slots.isdisjoint([letter, f"{letter}'s", f"{letter}_sound"]):
                continue
            genre = fit.genres[at % len(fit.genres)] if fit.genres and not is_about_one else None
            able = [each for each in subject.showing(genre, others) if each not in chosen]
            # One who straddles the genres shows neither, and a name with "and" reads as two.
            able.sort(key=lambda each: (len(each.traits.intersection(fit.genres)) > 1, " & " in each.name))
            sounds = (
                {each: each.sound for each in able[:1]}
                if is_about_one and not at
                else {each: _sound(each, genre, used) for each in able[:_TRIED]}
            )
            artist = next(
                (each for each, sound in sounds.items() if sound or f"{letter}_sound" not in slots), None
            )
            if not artist:
                return {}
            chosen.append(artist)
            used |= set(plain(sounds[artist]).split()) if f"{letter}_sound" in slots else set()
            possessive = artist.name + ("'" if artist.name.endswith("s") else "'s")
            names |= {letter: artist.name, f"{letter}'s": possessive, f"{letter}_sound": sounds[artist]}
        if slots & {"song", "song2"}:
            sample = zip(subject.profile.sample_artists, subject.profile.sample_titles, strict=True)
            titles = (bare_title(title) for by, title in sample if not chosen or by == chosen[0].name)
            songs = [each for each in titles if 2 < len(each) <= _LONGEST_SONG and not {*each} & {*'"“”'}]
            far_apart = dict.fromkeys([*songs[:1], *songs[len(songs) // 2 :]])
            names |= dict(zip(("song", "song2"), far_apart, strict=False))
        return names


def _sound(artist: Artist, genre: str | None, used: set[str]) -> str:
    """The artist's sound in plain words, if it is of the genre and repeats no word."""
    known, (sound, own) = vocabulary(), plain_sound(artist.sound) or ("", "")
    is_apt = genre is None or genre in known.lineage(own)
    return sound if is_apt and used.isdisjoint(plain(sound).split()) else ""


def _title_case(text: str) -> str:
    return _LOWER_CASE_WORD.sub(
        lambda it: it[0] if _SMALL_WORDS.fullmatch(it[0]) else it[0].capitalize(), text
    )
