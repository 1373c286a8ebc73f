"""Chooses the one genre, or the two, that describe a playlist best."""

from collections.abc import Sequence

from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.track_facts import TrackFacts
from linernotes.features.profiles.vocabulary import vocabulary

_SHARE_OF_A_LEAD = 0.6
_SHARE_OF_A_NARROW_LEAD = 0.72
_SHARE_OF_AN_UNLISTED_LEAD = 0.8
_SHARE_OF_A_STANDOUT, _MARGIN_OF_A_STANDOUT = 0.55, 0.2
_SHARE_OF_A_WEAK_LEAD, _SHARE_OF_ITS_PARTNER = 0.67, 0.38
_SHARE_OF_SURE_ROCK, _SHARE_OF_POP_BESIDE_ROCK = 0.8, 0.45
_SHARE_OF_EACH_OF_TWO = 0.3
_SHARE_OF_TWO_TOGETHER = 0.72
_SHARE_OF_A_FUSED_LEAD = 0.5
_TAGGED_ALIKE = {"soul", "funk"}
_SHADES_OF_POP = {"pop", "alternative", "indie"}
# Most singers of the 60s to the 80s have these tags, whatever they sing.
_LOOSE_ROCK = {"rock", "classic rock", "soft rock"}
# Their artists are tagged with every style of a long career, so only a style that stands out can lead.
_TAGGED_BY_CAREER = {"jazz", "blues"}


def lead_genres(profile: Profile, tracks: Sequence[TrackFacts]) -> list[str]:
    """The narrowest genre that most tracks have. Failing that, two that cover them between them."""
    known = vocabulary()
    if not profile.rests_on_enough(profile.known("genres")):
        return []

    def merit(fact: Fact) -> float:
        genre = known.genre(fact.name)
        depth = min(len(known.lineage(fact.name)) - 1, 2)
        return fact.share * (0.6 if genre.is_broad else 1) * (1 + (0.2 if genre.is_broad else 0.12) * depth)

    def is_lead(fact: Fact) -> bool:
        if fact.name not in known.genres:
            return fact.share >= _SHARE_OF_AN_UNLISTED_LEAD
        genre = known.genres[fact.name]
        if genre.is_broad or not genre.parents:
            return fact.share >= _SHARE_OF_A_LEAD
        if fact.share - _largest_sibling(profile, fact.name) >= _MARGIN_OF_A_STANDOUT:
            return fact.share >= _SHARE_OF_A_STANDOUT
        return fact.share >= _SHARE_OF_A_NARROW_LEAD and known.family(fact.name) not in _TAGGED_BY_CAREER

    # Of two that fit equally, the lexicon's own is the surer, and its later one the narrower.
    order = {name: position for position, name in enumerate(known.genres)}
    ranked = sorted(profile.genres, key=lambda fact: (-merit(fact), -order.get(fact.name, -1)))
    if leads := [fact.name for fact in ranked if is_lead(fact)]:
        others = [fact.name for fact in ranked if _is_partner(profile, leads[0], fact)]
        lead = "rock" if others and leads[0] in _LOOSE_ROCK else leads[0]
        return _fused(profile, lead, others[0]) if others else [lead]
    votes = [track.genres for track in tracks if track.genres]
    large = [
        fact.name for fact in ranked if fact.share >= _SHARE_OF_EACH_OF_TWO and fact.name in known.genres
    ]
    for at, first in enumerate(large):
        for second in large[at + 1 :]:
            together = sum(max(vote.get(first, 0), vote.get(second, 0)) for vote in votes) / len(votes)
            if together >= _SHARE_OF_TWO_TOGETHER and known.family(first) != known.family(second):
                return _fused(profile, first, second)
    return []


def _is_partner(profile: Profile, lead: str, other: Fact) -> bool:
    """Whether the lead genre alone would mislead, or say too little, without this one of another family."""
    known, share = vocabulary(), profile.share("genres", lead)
    if other.name not in known.genres or known.family(other.name) == known.family(lead):
        return False
    if lead in _LOOSE_ROCK and other.name in ("pop", "soul") and share < _SHARE_OF_SURE_ROCK:
        return other.share >= _SHARE_OF_POP_BESIDE_ROCK
    is_broad = known.genre(lead).is_broad
    is_weak = profile.share("genres", known.family(lead)) < _SHARE_OF_A_WEAK_LEAD
    if is_weak and (is_broad or lead == "hip-hop"):
        return other.share >= _SHARE_OF_ITS_PARTNER
    is_vague = (is_broad and known.genre(other.name).is_broad) or {lead, other.name} == _TAGGED_ALIKE
    return is_vague and other.share >= max(_SHARE_OF_A_LEAD, share - 0.15)


def _largest_sibling(profile: Profile, name: str) -> float:
    """The largest share of another listed genre with the same parent."""
    genres = vocabulary().genres
    siblings = (fact for fact in profile.genres if fact.name in genres and fact.name != name)
    return max(
        (each.share for each in siblings if genres[name].parents[0] in genres[each.name].parents), default=0
    )


def _fused(profile: Profile, first: str, second: str) -> list[str]:
    """One genre, such as indie rock, if about half of the tracks are that. Else both, if they differ."""
    for name in (f"{first} {second}", f"{second} {first}"):
        if profile.share("genres", name) >= _SHARE_OF_A_FUSED_LEAD:
            return [name]
    both = sorted((first, second), key=lambda name: -profile.share("genres", name))
    return both[:1] if set(both) <= _SHADES_OF_POP else both
