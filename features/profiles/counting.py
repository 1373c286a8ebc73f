"""Counts a playlist's facts from its tracks. Each fact is weighed by the tracks behind it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import median

from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.strands import lead_artists, lead_genres, strands
from linernotes.features.profiles.track_facts import TrackFacts
from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.features.text.names import artist_key

_LEAST_SHARE_KEPT = 0.02
_MOST_FACTS_KEPT = 60
_SHARE_OF_A_HEARD_FEEL = 0.5
_SAMPLE_TRACKS = 30


def count_profile(tracks: Sequence[TrackFacts]) -> Profile:
    named = [track for track in tracks if track.title]
    count = min(len(named), _SAMPLE_TRACKS)
    sample = [named[at * len(named) // count] for at in range(count)]
    genres = _voted([(track.genres, track.genre_basis) for track in tracks if track.genres])
    tempos = _tempos(tracks)
    profile = Profile(
        n_tracks=len(tracks),
        genres=genres,
        strands=strands(genres, tracks),
        decades=_decades(tracks),
        origins=_of_known(tracks, lambda track: dict.fromkeys(track.origins, 1)),
        artists=_artists(tracks),
        themes=_themes(tracks),
        feel=_feel(tracks),
        occasions=_facts([dict.fromkeys(track.occasions, 1) for track in tracks], "tags"),
        tempo=round(median(tempos), 1) if tempos else None,
        tempo_tracks=len(tempos),
        sample_artists=[track.artists[0] if track.artists else "" for track in sample],
        sample_titles=[track.title or "" for track in sample],
        track_titles=[track.title or "" for track in named],
    )
    return replace(profile, lead_genres=lead_genres(profile), **lead_artists(profile, tracks))  # type: ignore[arg-type]


def _facts(votes: Sequence[Mapping[str, float]], basis: str) -> list[Fact]:
    """Sums the tracks' votes into facts, the strongest first. A vote gives each name a weight of 0 to 1."""
    weights: dict[str, float] = {}
    for vote in votes:
        for name, weight in vote.items():
            weights[name] = weights.get(name, 0) + weight
    known = len(votes)
    return _ranked(
        Fact(name, share, round(weight), known, basis)
        for name, weight in weights.items()
        if (share := round(weight / known, 3)) >= _LEAST_SHARE_KEPT
    )[:_MOST_FACTS_KEPT]


def _ranked(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: (-fact.share, fact.name))


def _voted(votes: Sequence[tuple[Mapping[str, float], str]]) -> list[Fact]:
    """The facts of votes that each have a basis. The commonest basis is named."""
    bases = Counter(basis for _, basis in votes)
    return _facts([vote for vote, _ in votes], max(sorted(bases), key=bases.__getitem__, default=""))


def _decades(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """The decades. Of those that an artist's peak years span, a track is likelier from the playlist's own."""
    votes = [(track.decades, track.decade_basis) for track in tracks if track.decades]
    shares = {fact.name: fact.share for fact in _voted(votes)}

    def leaning(vote: Mapping[str, float]) -> Mapping[str, float]:
        weights = {name: weight * shares.get(name, _LEAST_SHARE_KEPT) for name, weight in vote.items()}
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}

    return _voted([(leaning(vote) if len(vote) > 1 else vote, basis) for vote, basis in votes])


def _of_known(tracks: Sequence[TrackFacts], vote: Callable[[TrackFacts], Mapping[str, float]]) -> list[Fact]:
    """Facts that a track with tags or a note lacks if those do not give them."""
    known = [track for track in tracks if track.n_tags or track.is_noted]
    return _voted([(vote(track), "notes" if track.is_noted else "tags") for track in known])


def _artists(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """A fact for every credited artist, so that any name in a caption can be checked."""
    spellings: dict[str, str] = {}
    counts = Counter(
        name
        for track in tracks
        for name in {spellings.setdefault(artist_key(artist), artist) for artist in track.artists}
    )
    return _ranked(
        Fact(name, round(n / len(tracks), 3), n, len(tracks), "credits") for name, n in counts.items()
    )


def _themes(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """The themes, each counted by titles or by tags, whichever shows it on more tracks."""
    by_title = _facts([dict.fromkeys(track.title_themes, 1) for track in tracks], "titles")
    by_tag = _facts([dict.fromkeys(track.tag_themes, 1) for track in tracks if track.n_tags], "tags")
    strongest = {fact.name: fact for fact in sorted((*by_tag, *by_title), key=lambda fact: fact.tracks)}
    return _ranked(strongest.values())


def _tempos(tracks: Sequence[TrackFacts]) -> list[float]:
    """The tracks' tempos. Those from audio count only if too few are given and enough tracks have a beat."""
    given = [track.values["tempo"] for track in tracks if track.values.get("tempo", 0) > 0]
    every = [tempo for track in tracks if (tempo := {**track.heard, **track.values}.get("tempo", 0)) > 0]
    is_enough = Profile(len(tracks)).rests_on_enough
    return every if is_enough(len(every)) and not is_enough(len(given)) else given


def _feel(tracks: Sequence[TrackFacts]) -> list[Fact]:
    """The feels, from given values where enough tracks have them, and else from audio, tags or notes."""
    by_tag = {fact.name: fact for fact in _of_known(tracks, lambda track: track.feels)}
    valued = [track.values for track in tracks if track.values]
    heard = [track.heard for track in tracks if "energy" in track.heard]
    facts, is_enough = [], Profile(len(tracks)).rests_on_enough
    for name, feel in vocabulary().feels.items():
        measured = [each for each in valued if all(0 <= each.get(key, -1) <= 1 for key in feel.values)]
        if feel.values and is_enough(len(measured)):
            facts.append(_within(name, feel.values, measured, "values"))
            continue
        rivals = [by_tag[name]] if name in by_tag else []
        if feel.heard and is_enough(len(heard)):
            # Audio counts if most tracks show the feel, and their tags do not say the opposite.
            fact = _within(name, feel.heard, heard, "audio")
            opposite = (
                each for each in by_tag.values() if each.name in feel.against and each.basis == "tags"
            )
            is_opposed = any(each.share >= _SHARE_OF_A_HEARD_FEEL for each in opposite)
            if fact.tracks / fact.known >= _SHARE_OF_A_HEARD_FEEL and not is_opposed:
                rivals.append(fact)
        if rivals:
            facts.append(max(rivals, key=lambda fact: fact.tracks))
    return _ranked(facts)


def _within(
    name: str, ranges: Mapping[str, Sequence[float]], measured: Sequence[Mapping[str, float]], basis: str
) -> Fact:
    """The fact of the tracks whose values all lie within their ranges."""
    count = sum(
        all(low <= each.get(key, -1) <= high for key, (low, high) in ranges.items()) for each in measured
    )
    return Fact(name, round(count / len(measured), 3), count, len(measured), basis)
