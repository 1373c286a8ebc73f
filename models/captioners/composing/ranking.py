"""Ranks captions by a few named penalties. `benchmarks/fit_ranker.py` fits their weights to blind ratings."""

from collections.abc import Mapping
from statistics import fmean

from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.models.captioners.composing.filling import Filled, Fit
from linernotes.models.captioners.composing.subject import MODERN, Subject

FITTED = {
    "doubt": 2.29,  # the share of the tracks for which it may not hold
    "title without a genre": 1.1,
    "description without a genre": 1.31,
    "description without a detail": 0.24,  # an era, an origin, a mood or a theme
    "misses a detail": 1.22,
    "misses the theme": 1.78,  # such as Christmas
    "coarse": 2.71,  # it says rock where post-rock would be true
    "omits the main genre": 0.3,
    "stock title": 0.29,  # it could be filled for any music
    "stock description": 0.61,
    "few names": 0.34,
    "no sounds": 0.09,  # it has none of the notes' phrases
    "stutters": 0.4,  # genres named twice in the description
    "repeats": 0.24,  # other words said twice
}
# What the user asks for is no matter of ratings.
WEIGHTS = FITTED | {
    "misses the hint": 6.0,
    "misses the title": 1.0,
    "misses the artist": 4.0,
    "not the house's": 8.0,
    "worn": 3.0,
    "length": 0.05,  # words beyond the house's usual number
}
_USUAL_WORDS = 20
_GENRE_SLOTS = {"genre", "g1", "g2"}


def cost(penalties: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * amount for name, amount in penalties.items())


def of_wording(fit: Fit, subject: Subject) -> dict[str, float]:
    """The penalties that are known before a wording is filled."""
    known, wording, slots = vocabulary(), fit.wording, fit.wording.slots
    about_one = subject.about_one
    details = [name for name in fit.said if name not in (*fit.genres, *about_one) and name not in MODERN]
    penalties = {
        "doubt": (1 - fit.sureness) / 2,
        f"{wording.part} without a genre": not (fit.genres or about_one),
        f"stock {wording.part}": not wording.needs.mix
        and (not wording.needs.facts or bool(slots & _GENRE_SLOTS)),
        "coarse": max(subject.precision - fmean(map(known.precision, fit.genres)), 0)
        if fit.genres and not about_one
        else 0,
        "misses the theme": bool(subject.themes) and subject.themes.isdisjoint(fit.said),
        "misses the artist": bool(about_one) and about_one.isdisjoint(fit.said),
    }
    if wording.part == "description":
        named = len({slot.removesuffix("'s") for slot in slots} & {*"abcd"})
        said = {each for name in fit.said for each in known.lineage(name)}
        penalties |= {
            "description without a detail": not details,
            "few names": max(3 - named, 0) * (not about_one and len(subject.artists) > 2),
            "no sounds": (1 + 4 * bool(about_one)) * (not any(slot.endswith("_sound") for slot in slots)),
            "misses the hint": len(subject.wanted - said)
            + bool(subject.request.purpose and "for" not in slots),
            "misses the title": len(subject.titled - said),
        }
    return penalties


def of_caption(
    title: Filled, description: Filled, subject: Subject, usual_words: float | None
) -> dict[str, float]:
    """The penalties of the finished texts, beside each other."""
    known, words = vocabulary(), title.words + description.words
    main = known.kin(subject.strands[0].name) if subject.strands else frozenset()
    heads = [each.split()[-1] for each in description.genres]
    families = (title.families, description.families)
    return {
        "omits the main genre": sum(bool(main and each) and main.isdisjoint(each) for each in families),
        "misses a detail": len(subject.telling - {*title.fit.said, *description.fit.said}),
        "stutters": len(heads) - len(set(heads)),
        "repeats": len(words) - len(set(words)),
        "length": max(len(description.text.split()) - (usual_words or _USUAL_WORDS), 0),
    }
