"""Holds the claims of one kind against a profile. `Profile.bounds` is the rule for all of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.vocabulary import Quality, plain, vocabulary
from linernotes.models.captioners.checking.claims import Claim, Support

_SUPPORTS_THE_WHOLE, _SUPPORTS_A_PART = 0.35, 0.02
"""The least share that must surely have a fact."""
_LEAVES_NO_ROOM = 0.25
"""If surely fewer of the tracks could have a fact, it is ruled out for the whole."""
_ROOM_IN_A_NEIGHBOUR = 0.2
_FIELDS = {"genre": "genres", "decade": "decades", "origin": "origins", "theme": "themes", "feel": "feel"}
_BASES = {
    "tags": "by their tags",
    "notes": "by the notes on their artists",
    "audio": "by their sound",
    "titles": "by their titles",
    "years": "by their years",
    "values": "by their measured values",
}


def fact_for(profile: Profile, kind: str, name: str) -> Fact | None:
    """The fact that bears a claim out. A form of a genre counts for it, as K-pop does for pop."""
    if kind != "genre":
        return profile.fact(_FIELDS.get(kind, "occasions"), name)
    forms = (
        fact for fact in profile.genres if fact.name == name or f" {plain(name)} " in f" {plain(fact.name)} "
    )
    return max(forms, key=lambda fact: (fact.share, fact.name == name), default=None)


def judge(profile: Profile, kind: str, names: Sequence[str], is_of_the_whole: bool) -> dict[str, Claim]:
    """Judges claims that are made side by side, as in "rap, soul and jazz": each needs only a part."""
    facts = {name: fact_for(profile, kind, name) for name in names}
    room = _ROOM[kind](profile, list(facts)) if is_of_the_whole and kind in _ROOM else None
    is_alone = is_of_the_whole and len(facts) == 1
    sureness = profile.least(_union(profile, kind, [fact for fact in facts.values() if fact]))
    claims = {}
    for name, fact in facts.items():
        if room and (most := profile.bounds(room)[1]) < _LEAVES_NO_ROOM:
            largest = getattr(profile, _FIELDS.get(kind, "feel"))[:1]
            reason = _count(replace(room, tracks=fact.tracks if fact and fact.known == room.known else 0))
            reason += "".join(f"; the largest is {each.name}" for each in largest)
            claims[name] = Claim(kind, name, Support.RULED_OUT, reason, 1 - most)
        elif fact and profile.least(fact) >= (_SUPPORTS_THE_WHOLE if is_alone else _SUPPORTS_A_PART):
            claims[name] = Claim(
                kind, name, Support.SUPPORTED, _count(fact), sureness if is_of_the_whole else None
            )
        elif kind == "occasion":  # a matter of taste
            claims[name] = Claim(kind, name, Support.SUPPORTED, "nothing speaks against it")
        else:
            claims[name] = Claim(kind, name, reason=_count(fact) if fact else "nothing shows it")
    return claims


def _union(profile: Profile, kind: str, facts: list[Fact]) -> Fact | None:
    """The tracks that have any of the facts. Only decades and strands are known not to overlap."""
    strands = [
        strand
        for strand in profile.strands
        if kind == "genre" and any(fact.name in vocabulary().lineage(strand.name) for fact in facts)
    ]
    rivals = [*facts, profile.together(facts if kind == "decade" else strands)]
    return max(filter(None, rivals), key=lambda fact: fact.share, default=None)


def _room_for_genres(profile: Profile, names: list[str]) -> Fact | None:
    """The tracks that could be of these genres. Tags are coarse, so their whole families count."""
    known = vocabulary()
    forms = [fact.share for name in names if (fact := fact_for(profile, "genre", name))]
    calm, instrumental = (profile.fact("feel", name) for name in ("calm", "instrumental"))
    if calm and profile.holds(calm) and max(forms, default=0) < _LEAVES_NO_ROOM:
        if all(known.genre(name).feel == "energetic" for name in names):
            return replace(calm, share=1 - calm.share)
        if instrumental and profile.holds(instrumental) and {*map(known.family, names)} <= known.sung:
            return replace(instrumental, share=1 - instrumental.share)
    if not profile.genres or profile.genres[0].basis == "audio":
        return None
    own = {known.family(each) for name in names for each in known.lineage(name)}
    kin = frozenset().union(*map(known.kin, names))
    room = sum(profile.share("genres", each) * (1 if each in own else _ROOM_IN_A_NEIGHBOUR) for each in kin)
    # Tracks with only a genre that the lexicon lacks might be of any.
    unlisted = 1 - sum(fact.share for fact in profile.genres if known.genre(fact.name).is_family)
    return replace(profile.genres[0], share=max(room + max(unlisted, 0) * _ROOM_IN_A_NEIGHBOUR, *forms, 0))


def _room_for_decades(profile: Profile, names: list[str]) -> Fact | None:
    if not profile.decades:
        return None
    return replace(profile.decades[0], share=sum(profile.share("decades", name) for name in names))


def _room_for_moods(profile: Profile, names: list[str]) -> Fact | None:
    """The tracks without a feel that speaks against these feels or occasions."""
    known = vocabulary()
    rooms = [_room_for_mood(profile, known.feels.get(name) or known.occasions[name]) for name in names]
    return max(filter(None, rooms), key=lambda room: room.share) if all(rooms) else None


def _room_for_mood(profile: Profile, mood: Quality) -> Fact | None:
    against = [fact for fact in profile.feel if fact.name in mood.against]
    strongest = max(against, key=lambda fact: fact.share, default=None)
    return strongest and replace(strongest, share=max(1 - strongest.share, profile.share("feel", mood.name)))


_ROOM: dict[str, Callable[[Profile, list[str]], Fact | None]] = {
    "genre": _room_for_genres,
    "decade": _room_for_decades,
    "feel": _room_for_moods,
    "occasion": _room_for_moods,
}


def _count(fact: Fact) -> str:
    return f"{fact.tracks or 'none'} of {n_tracks(fact.known)} {_BASES[fact.basis]}"


def n_tracks(count: int) -> str:
    return f"{count} track{'s' * (count != 1)}"
