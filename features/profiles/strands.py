"""Divides a playlist among a few genres, and chooses the artists who stand for it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.track_facts import TrackFacts
from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.features.text.names import artist_key

_MOST_STRANDS, _SHARE_OF_A_STRAND = 4, 0.08
_LEAD_ARTISTS, _ARTISTS_PER_STRAND = 12, 3
_WEIGHT_OF_A_TRAIT = 0.72
_NOT_NAMES = {"various artists", "various", "unknown", "unknown artist", "traditional", "anonymous", "va"}


def strands(genres: Sequence[Fact], tracks: Sequence[TrackFacts]) -> list[Fact]:
    """The genres that cover the tracks between them, the largest first. A track counts towards one only."""
    known, votes = vocabulary(), {id(track.genres): track.genres for track in tracks if track.genres}
    left: dict[int, float] = dict(Counter(id(track.genres) for track in tracks if track.genres))
    # Of two that cover as much, the lexicon's own is the surer.
    candidates = {fact.name: fact for fact in genres if fact.name in known.genres or fact.share > 0.5}
    found: list[Fact] = []
    while candidates and len(found) < _MOST_STRANDS:
        covered = dict.fromkeys(candidates, 0.0)
        for key, vote in votes.items():
            for name in vote.keys() & covered.keys() if left[key] else ():
                covered[name] += left[key] * vote[name]
        name = max(covered, key=lambda each: covered[each] * known.precision(each))
        whole = candidates[name]
        if covered[name] < _SHARE_OF_A_STRAND * whole.known:
            break
        found.append(
            Fact(name, round(covered[name] / whole.known, 3), round(covered[name]), whole.known, whole.basis)
        )
        left = {key: count * (1 - votes[key].get(name, 0)) for key, count in left.items()}
        # "Indie rock and rock" would say one thing twice.
        candidates = {each: fact for each, fact in candidates.items() if not known.are_nested(each, name)}
    return sorted(found, key=lambda fact: -fact.share)


def lead_genres(profile: Profile) -> list[str]:
    """The one strand, or the two, that surely cover most tracks. Two of like size lead together."""
    two = profile.strands[:2]
    for leads in [two] if two and 2 * two[-1].share >= two[0].share else [two[:1], two]:
        if profile.holds(profile.together(leads)):
            return [fact.name for fact in leads]
    return []


def lead_artists(profile: Profile, tracks: Sequence[TrackFacts]) -> dict[str, list[str]]:
    """The profile's fields on whom to name: artists with many typical tracks, and some of each strand."""
    by_artist: dict[str, list[TrackFacts]] = {}
    for track in tracks:
        if track.artists and plain(track.artists[0]) not in _NOT_NAMES:
            by_artist.setdefault(artist_key(track.artists[0]), []).append(track)
    shares = {fact.name: fact.share for fact in (*profile.genres, *profile.decades, *profile.feel)}

    def merit(own: list[TrackFacts]) -> float:
        first = own[0]
        fit = 2 * _fit(first.genres, shares) + _fit(first.decades, shares) + _fit(first.feels, shares)
        fame = 1 + (bool(first.sound) + first.renown) / 3 + min(first.n_tags, 30) / 60
        return len(own) * (1.5 + fit) * fame

    ranked = sorted(by_artist.values(), key=merit, reverse=True)
    places = range(len(ranked))
    chosen: list[int] = []
    for strand in profile.strands:
        showing = (at for at in places if ranked[at][0].genres.get(strand.name, 0) >= _WEIGHT_OF_A_TRAIT)
        chosen += islice(showing, _ARTISTS_PER_STRAND)
    leading = [ranked[at][0] for at in sorted(islice(dict.fromkeys([*chosen, *places]), _LEAD_ARTISTS))]
    return {
        "lead_artists": [track.artists[0] for track in leading],
        "lead_sounds": [track.sound for track in leading],
        "lead_traits": ["; ".join(_traits(track)) for track in leading],
    }


def _fit(vote: Mapping[str, float], shares: Mapping[str, float]) -> float:
    """The mean share of the playlist that has what a track has."""
    total = sum(vote.values())
    return total and sum(weight * shares.get(name, 0) for name, weight in vote.items()) / total


def _traits(track: TrackFacts) -> list[str]:
    genres = [name for name, weight in track.genres.items() if weight >= _WEIGHT_OF_A_TRAIT]
    return sorted([*genres, *track.decades, *track.origins, *track.feels])
