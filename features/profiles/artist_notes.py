"""What is known of artists without any tag: the model-written notes in `lexicon/artists.txt`."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import regex

from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.features.text.names import fold

_BETWEEN_CREDITS = regex.compile(r"(?i)\s*[,;]\s+|\s+(?:&|x|and|with|vs\.?|feat\.?|ft\.?|featuring)\s+")


@dataclass(frozen=True)
class Note:
    artist: str
    genres: tuple[str, ...]
    """The most characteristic first."""
    country: str | None
    first_year: int
    last_year: int
    """Of the peak years."""
    moods: tuple[str, ...]
    sound: str
    """A phrase such as "haunted trip-hop"."""
    renown: int
    """From 0 to 3, within their scene."""


def note_key(name: str) -> str:
    return fold(name).replace(" & ", " and ").strip()


@cache
def _lines() -> dict[str, str]:
    """Each artist's line. Only the few that a request needs are parsed."""
    lines = (files(__package__) / "lexicon" / "artists.txt").read_text(encoding="utf-8").splitlines()
    lines = [line for line in lines if line.count("|") == 6 and line[:2] != "# "]
    keys = note_key("\n".join([line.partition("|")[0] for line in lines]))  # in one call, for a quick start
    return dict(zip(keys.split("\n"), lines, strict=True))


def is_noted(name: str) -> bool:
    return note_key(name) in _lines()


@lru_cache(maxsize=16_384)
def note_on(name: str) -> Note | None:
    """The note on the artist of this name, whatever its case, accents or leading "The"."""
    key, lines = note_key(name), _lines()
    # "Beatles" are The Beatles, but Smile is not The Smile.
    other = f"the {key}".removeprefix("the the ") if key.endswith("s") or " " in key else key
    if not (line := lines.get(key) or lines.get(other)):
        return None
    artist, genres, country, years, moods, sound, renown = line.split("|")
    first, last = map(int, years.split("-"))
    felt = tuple(filter(None, moods.split(",")))
    return Note(artist, tuple(genres.split(",")), country or None, first, last, felt, sound, int(renown))


@lru_cache(maxsize=65_536)
def note_for_credits(artists: tuple[str, ...]) -> Note | None:
    """The note on the first of a track's artists that has one. "A feat. B" is also tried as "A"."""
    parts = (part for name in artists for part in (name, *_BETWEEN_CREDITS.split(name)[:1]))
    return next(filter(None, map(note_on, parts)), None)


@lru_cache(maxsize=4096)
def plain_sound(sound: str) -> tuple[str, str] | None:
    """A sound as one simple adjective and a genre, with that genre: "hazy noir dream pop" loses "noir".

    Several phrases in one sentence read badly unless they are as plain as that.
    """
    words, known = sound.split(), vocabulary()
    if regex.match(r"\p{Ll}+(?<!ly|very|ing) ", sound) and words[0] not in known.genre_tags:
        for ending in (" ".join(words[start:]) for start in range(1, len(words))):
            if genre := known.spellings.get(plain(ending)):
                return f"{words[0]} {ending}", genre
    return None
