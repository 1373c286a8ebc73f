"""Ranks captions by a few named penalties. `benchmarks/fit_ranker.py` fits their weights to blind ratings."""

from collections.abc import Mapping
from statistics import fmean

from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.models.captioners.composing.filling import Filled, Fit
from linernotes.models.captioners.composing.subject import LED, MODERN, SOLO, Subject

FITTED = {
    "doubt": 2.0,  # the share of the tracks for which it may not hold
    "title without a genre": 0.6,
    "description without a genre": 0.3,
    "title without a detail": 0.1,  # an era, an origin, a mood or a theme
    "description without a detail": 0.1,
    "coarse": 1.0,  # it says rock where post-rock would be true
    "lopsided": 0.4,  # it names a small part beside a large one
    "stock title": 0.15,  # it could be filled for any music
    "stock description": 0.1,
    "riddling title": 0.2,  # it names neither a genre nor an artist
    "bare names": 0.1,  # artists without a word on their sound
    "no names": 0.2,
    "repeats": 0.2,  # words said twice
    "length": 0.02,  # words beyond the usual number
}
# What the user asks for is no matter of ratings.
WEIGHTS = FITTED | {
    "misses the hint": 3.0,
    "misses the title": 0.5,
    "misses the artist": 2.0,
    "not the house's": 3.0,
    "worn": 2.5,
}
_USUAL_WORDS = 26
_PARTS_THAT_BALANCE = 2.5
_GENRE_SLOTS = {"genre", "emblem", "g1", "e1", "g2", "e2"}


def cost(penalties: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * amount for name, amount in penalties.items())


def of_wording(fit: Fit, subject: Subject) -> dict[str, float]:
    """The penalties that are known before a wording is filled."""
    known, wording, slots = vocabulary(), fit.wording, fit.wording.slots
    about_one = subject.sure.keys() & {SOLO, LED}
    details = [name for name in fit.said if name not in (*fit.genres, *about_one) and name not in MODERN]
    parts = [subject.part_of(name) for name in fit.genres]
    penalties = {
        "doubt": (1 - fit.sureness) / 2,
        f"{wording.part} without a genre": not fit.genres,
        f"{wording.part} without a detail": not details,
        f"stock {wording.part}": not wording.needs.mix
        and (not wording.needs.facts or bool(slots & _GENRE_SLOTS)),
        "coarse": max(subject.precision - fmean(map(known.precision, fit.genres)), 0) if fit.genres else 0,
        "lopsided": len(parts) > 1 and max(1 - _PARTS_THAT_BALANCE * min(parts) / max(parts), 0),
        "misses the artist": bool(about_one) and about_one.isdisjoint(fit.said),
    }
    if wording.part == "description":
        named = {slot[0] for slot in slots if slot in ("a", "b", "c", "a's", "b's", "c's")}
        asked = len(subject.wanted - {each for name in fit.said for each in known.lineage(name)})
        penalties |= {
            "bare names": sum(f"{letter}_sound" not in slots for letter in named),
            "no names": not named,
            "misses the hint": asked + bool(subject.request.purpose and "for" not in slots),
            "misses the title": len(
                subject.titled - {each for name in fit.said for each in known.lineage(name)}
            ),
        }
    return penalties


def of_caption(title: Filled, description: Filled, usual_words: float | None) -> dict[str, float]:
    """The penalties of the finished texts, beside each other."""
    words, excess = (
        title.words + description.words,
        len(description.text.split()) - (usual_words or _USUAL_WORDS),
    )
    return {
        "riddling title": not vocabulary().said_genres.search(plain(title.text)) and not title.names,
        "repeats": len(words) - len(set(words)),
        "length": max(excess, 0),
    }
