"""A profile in words, for a text encoder to read."""

from collections.abc import Sequence

from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.vocabulary import vocabulary

_SHARE_OF_A_FEEL = 0.5
_SHARE_OF_A_TRAIT = 0.3
_SHARE_OF_A_GENRE = 0.2


def summary(profile: Profile) -> str:
    """Puts a profile into words: "mellow 1960s jazz music for coffee, evening. With Bill Evans"."""
    feels = _names(profile.feel, _SHARE_OF_A_FEEL, 4)
    traits = [
        name
        for facts in (profile.decades, profile.origins, profile.themes)
        for name in _names(facts, _SHARE_OF_A_TRAIT, 2)
    ]
    genres = dict.fromkeys([*profile.lead_genres, *_names(profile.genres, _SHARE_OF_A_GENRE, 5)])
    suited = [name for name, each in vocabulary().occasions.items() if set(each.suits[:1]) & set(feels[:2])]
    text = " ".join([", ".join(feels), *traits, ", ".join(genres), "music"])
    if suited:
        text += f" for {', '.join(suited[:3])}"
    if profile.lead_artists:
        text += f". With {', '.join(profile.lead_artists[:4])}"
    return " ".join(text.split())


def track_titles(profile: Profile) -> str:
    return f"Songs: {', '.join(profile.sample_titles)}"


def _names(facts: Sequence[Fact], least_share: float, most: int) -> list[str]:
    return [fact.name for fact in facts if fact.share >= least_share][:most]
