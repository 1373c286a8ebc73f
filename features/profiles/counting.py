"""Counts a playlist's facts from its tracks. Each fact is weighed by the tracks behind it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import median

from linernotes.features.profiles.lead_genres import lead_genres
from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.track_facts import TrackFacts
from linernotes.features.profiles.vocabulary import Quality, plain, vocabulary
from linernotes.features.text.names import name_key

_LEAST_SHARE_KEPT = 0.02
_MOST_FACTS_KEPT = 60
_SHARE_OF_A_HEARD_FEEL = 0.5
_LEAD_ARTISTS = 8
_SAMPLE_TRACKS = 20
_NOT_NAMES = {"various artists", "various", "unknown", "unknown artist", "traditional", "anonymous", "va"}


def count_profile(tracks: Sequence[TrackFacts]) -> Profile:
    named = [track for track in tracks if track.title]
    sample = named[:: -(-len(named) // _SAMPLE_TRACKS) or 1]
    profile = Profile(
        n_tracks=len(tracks),
        genres=_genres(tracks),
        decades=_decades(tracks),
        origins=_facts([dict.fromkeys(track.origins, 1) for track in tracks if track.is_tagged], "tags"),
        artists=_artists(tracks),
        themes=_themes(tracks),
        feel=_feel(tracks),
        occasions=_facts([dict.fromkeys(track.occasions, 1) for track in tracks], "tags"),
        tempo=_tempo(tracks),
        sample_artists=[track.artists[0] if track.artists else "" for track in sample],
        sample_titles=[track.title or "" for track in sample],
    )
    genres = lead_genres(profile, tracks)
    return replace(profile, lead_genres=genres, lead_artists=_lead_artists(tracks, genres))


def _facts(votes: Sequence[Mapping[str, float]], basis: str) -> list[Fact]:
    """Sums the tracks' votes into facts, the strongest first. A vote gives each name a weight of 0 to 1."""
    weights: dict[str, float] = {}
    for vote in votes:
        for name, weight in vote.items():
            weights[name] = weights.get(name, 0) + weight
    known = len(votes)
    facts = [
        Fact(name, round(weight / known, 3), round(weight), known, basis) for name, weight in weights.items()
    ]
    return _ranked(fact for fact in facts if fact.share >= _LEAST_SHARE_KEPT)[:_MOST_FACTS_KEPT]


def _ranked(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: (-fact.share, fact.name))


def _genres(tracks: Sequence[TrackFacts]) -> list[Fact]:
    known = [track for track in tracks if track.genres]
    bases = Counter(track.genre_basis for track in known)
    return (
        _facts([track.genres for track in known], max(sorted(bases), key=bases.__getitem__)) if known else []
    )


def _decades(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """The decades, by the tracks' years, or by their artists' tags if those cover far more tracks."""
    by_year = [{track.decade: 1} for track in tracks if track.decade]
    by_artist = [dict.fromkeys(track.artist_decades, 1) for track in tracks if track.artist_decades]
    return _facts(by_year, "years") if 2 * len(by_year) >= len(by_artist) else _facts(by_artist, "tags")


def _artists(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """A fact for every credited artist, so that any name in a caption can be checked."""
    spellings: dict[str | None, str] = {}
    counts = Counter(
        name
        for track in tracks
        for name in {spellings.setdefault(name_key(artist), artist) for artist in track.artists}
    )
    return _ranked(
        Fact(name, round(n / len(tracks), 3), n, len(tracks), "credits") for name, n in counts.items()
    )


def _themes(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """The themes, each counted by titles or by tags, whichever shows it on more tracks."""
    by_title = _facts([dict.fromkeys(track.title_themes, 1) for track in tracks], "titles")
    by_tag = _facts([dict.fromkeys(track.tag_themes, 1) for track in tracks if track.is_tagged], "tags")
    strongest = {fact.name: fact for fact in sorted((*by_tag, *by_title), key=lambda fact: fact.tracks)}
    return _ranked(strongest.values())


def _tempo(tracks: Sequence[TrackFacts]) -> float | None:
    """The median tempo. Tempos from audio count only if too few are given and enough tracks have a beat."""
    given = [track.values["tempo"] for track in tracks if track.values.get("tempo", 0) > 0]
    every = [tempo for track in tracks if (tempo := {**track.heard, **track.values}.get("tempo", 0)) > 0]
    is_enough = Profile(len(tracks)).rests_on_enough
    tempos = every if is_enough(len(every)) and not is_enough(len(given)) else given
    return round(median(tempos), 1) if tempos else None


def _feel(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """The feels, from given values where enough tracks have them, and else from tags or audio."""
    by_tag = {fact.name: fact for fact in _facts([each.feels for each in tracks if each.is_tagged], "tags")}
    facts = []
    for name, feel in vocabulary().feels.items():
        measured = [
            each.values for each in tracks if all(0 <= each.values.get(key, -1) <= 1 for key in feel.values)
        ]
        if Profile(len(tracks)).rests_on_enough(len(measured)):
            count = sum(
                all(low <= values[key] <= high for key, (low, high) in feel.values.items())
                for values in measured
            )
            facts.append(Fact(name, round(count / len(measured), 3), count, len(measured), "values"))
        elif rivals := [fact for fact in (by_tag.get(name), _heard_feel(feel, tracks, by_tag)) if fact]:
            facts.append(max(rivals, key=lambda fact: fact.tracks))
    return _ranked(facts)


def _heard_feel(feel: Quality, tracks: Sequence[TrackFacts], by_tag: Mapping[str, Fact]) -> Fact | None:
    """The feel as a fact, if most tracks' audio shows it and their tags do not say the opposite."""
    heard = [track.heard for track in tracks if "energy" in track.heard]
    if not feel.heard or not Profile(len(tracks)).rests_on_enough(len(heard)):
        return None
    count = sum(
        all(low <= each.get(key, -1) <= high for key, (low, high) in feel.heard.items()) for each in heard
    )
    opposed = max((by_tag[name].share for name in feel.against if name in by_tag), default=0)
    if count / len(heard) < _SHARE_OF_A_HEARD_FEEL or opposed >= _SHARE_OF_A_HEARD_FEEL:
        return None
    return Fact(feel.name, round(count / len(heard), 3), count, len(heard), "audio")


def _lead_artists(tracks: Sequence[TrackFacts], genres: Sequence[str]) -> list[str]:
    """The artists with the most tracks that fit the genres. More tags, as a sign of fame, add weight."""
    by_artist: dict[str | None, list[TrackFacts]] = {}
    for track in tracks:
        if track.artists and plain(track.artists[0]) not in _NOT_NAMES:
            by_artist.setdefault(name_key(track.artists[0]), []).append(track)

    def merit(own: list[TrackFacts]) -> float:
        votes = [
            max((track.genres.get(name, 0) for name in genres), default=1) for track in own if track.genres
        ]
        fit = sum(votes) / len(votes) if votes else 0.6 if genres else 1
        return len(own) * (0.2 + fit) * (1 + min(own[0].n_tags, 30) / 40)

    return [own[0].artists[0] for own in sorted(by_artist.values(), key=merit, reverse=True)[:_LEAD_ARTISTS]]
