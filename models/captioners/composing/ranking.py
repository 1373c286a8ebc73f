"""Ranks captions by a few named penalties. `benchmarks/fit_ranker.py` fits their weights to blind ratings."""

from collections.abc import Mapping
from statistics import fmean

from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.models.captioners.composing.filling import Filled, Fit
from linernotes.models.captioners.composing.subject import LED, MODERN, SOLO, Subject

FITTED = {
    "doubt": 2.0,  # the share of the tracks for which it may not hold
    "title without a genre": 0.6,
    "description without a genre": 0.6,
    "title without a detail": 0.2,  # an era, an origin, a mood or a theme
    "description without a detail": 0.15,
    "coarse": 2.0,  # it says rock where post-rock would be true
    "lopsided": 0.4,  # it names a small part beside a large one
    "omits the main genre": 0.5,
    "misses the theme": 0.8,  # such as Christmas
    "stock title": 0.15,  # it could be filled for any music
    "stock description": 0.1,
    "riddling title": 0.2,  # it names neither a genre nor an artist
    "few names": 0.15,
    "no sounds": 0.05,  # it has none of the notes' phrases
    "repeats": 0.25,  # words said twice
    "echoes": 0.05,  # genres named twice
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
_USUAL_WORDS = 20
_PARTS_THAT_BALANCE = 2.5
_GENRE_SLOTS = {"genre", "g1", "g2"}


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
        "misses the theme": bool(
            themes := {each.name for each in subject.profile.themes if each.basis == "titles"}
            & subject.sure.keys()
        )
        and themes.isdisjoint(fit.said),
        "misses the artist": bool(about_one) and about_one.isdisjoint(fit.said),
    }
    if wording.part == "description":
        named = len({slot.removesuffix("'s") for slot in slots} & {*"abcd"})
        asked = len(subject.wanted - {each for name in fit.said for each in known.lineage(name)})
        penalties |= {
            "few names": max(3 - named, 0) * (not about_one and len(subject.artists) > 2),
            "no sounds": (1 + 4 * bool(about_one)) * (not any(slot.endswith("_sound") for slot in slots)),
            "misses the hint": asked + bool(subject.request.purpose and "for" not in slots),
            "misses the title": len(
                subject.titled - {each for name in fit.said for each in known.lineage(name)}
            ),
        }
    return penalties


def of_caption(
    title: Filled, description: Filled, subject: Subject, usual_words: float | None
) -> dict[str, float]:
    """The penalties of the finished texts, beside each other."""
    known, words, genres = vocabulary(), title.words + description.words, title.genres + description.genres
    main = {each for strand in subject.strands[:1] for each in known.kin(strand.name)}
    return {
        "riddling title": not (title.genres or title.names),
        "omits the main genre": bool(main and title.genres)
        and main.isdisjoint(map(known.family, title.genres)),
        "repeats": len(words) - len(set(words)),
        "echoes": len(genres) - len(set(genres)),
        "length": max(len(description.text.split()) - (usual_words or _USUAL_WORDS), 0),
    }
