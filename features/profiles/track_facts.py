"""What one track's tags, titles and values say, and the note on its artist."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from linernotes.features.profiles.artist_notes import Note, note_for_credits, note_on
from linernotes.features.profiles.tag_meanings import Meaning, meaning_of
from linernotes.features.profiles.vocabulary import pattern, plain, vocabulary

_YEARS_AFTER_THE_PEAK_THAT_MARK_A_REISSUE = 10
_FIRST_YEAR_OF_REISSUES = 1990
_OURS = "audio."
_WEIGHT_OF_AUDIO = 0.85
_WEIGHT_OF_AN_ARTISTS_FEEL = 0.7
_SHARE_OF_TAGS_THAT_MAKES_A_FAMILY = 0.7
_WEIGHTS_OF_NOTED_GENRES = (1.0, 0.7, 0.6)
# Tag sites give an artist every style of a long career.
_WEIGHT_OF_AN_ARTISTS_TAG_THAT_NO_NOTE_HAS = 0.6

Tag = tuple[Meaning, str]
"""What it says, and whose it is: track, album, artist or audio."""
_OWN = ("track", "album")


@dataclass  # not frozen: there is one per track, and a frozen one takes four times as long to make
class TagFacts:
    n_tags: int = 0
    genres: Mapping[str, float] = field(default_factory=dict)
    """How far the track is each, from 0 to 1."""
    genre_basis: str = "tags"
    decades: Mapping[str, float] = field(default_factory=dict)
    decade_basis: str = "years"
    origins: frozenset[str] = frozenset()
    feels: dict[str, float] = field(default_factory=dict)
    tag_themes: frozenset[str] = frozenset()
    occasions: frozenset[str] = frozenset()
    is_noted: bool = False
    sound: str = ""
    """The note's phrase for the main artist, from its last comma on."""
    renown: int = 0


@dataclass
class TrackFacts(TagFacts):
    title: str | None = None
    artists: Sequence[str] = ()
    title_themes: frozenset[str] = frozenset()
    values: Mapping[str, float] = field(default_factory=dict)
    heard: Mapping[str, float] = field(default_factory=dict)
    """The values that we computed from its audio."""


def track_facts(row: Mapping[str, Any]) -> TrackFacts:
    """Derives a track's facts from its row of `sql/profiled_tracks.sql`."""
    known, artists = vocabulary(), row["artists"] or []
    tags = tuple(map(_read_tag, row["tags"] or ()))
    is_reissue = any(signs.search(plain(row.get(name) or "")) for name, signs in known.reissues.items())
    facts = _known_facts(tags, tuple(artists), is_reissue)
    themes = _themes_in(row["title"]) | _themes_in(row["album"])
    if artists:  # such recordings are credited to names like "Rain Sounds"
        themes |= _themes_in(artists[0]) & {"nature sounds", "soundscapes"}
    values = dict(zip(row["value_names"], row["values"], strict=True)) if row["values"] else {}
    heard = {name.removeprefix(_OURS): values.pop(name) for name in list(values) if name.startswith(_OURS)}
    track = TrackFacts(
        **vars(facts), heard=heard, title=row["title"], artists=artists, title_themes=themes, values=values
    )
    if implied := [genre for name in sorted(themes) if (genre := known.themes[name].genre)]:
        if not track.genres or track.genre_basis == "audio":
            track.genres, track.genre_basis = {}, "titles"
        track.genres = {**track.genres, **dict.fromkeys(implied, 1.0)}
    return track


@lru_cache(maxsize=65_536)
def _read_tag(tag: str) -> Tag:
    text, kind, whose = tag.split("\x1f")
    return meaning_of(text, kind), whose


@lru_cache(maxsize=16_384)
def _themes_in(title: str | None) -> frozenset[str]:
    known, words = vocabulary(), plain(title or "")
    if not known.any_theme_in_title.search(words):
        return frozenset()
    return frozenset(name for name, theme in known.themes.items() if pattern(theme.titles).search(words))


@lru_cache(maxsize=16_384)
def _known_facts(tags: tuple[Tag, ...], artists: tuple[str, ...], is_reissue: bool) -> TagFacts:
    facts = _tag_facts(tags, artists[0] if artists else "", is_reissue)
    if (note := note_for_credits(artists)) and _agrees(facts, note):
        facts = _with_note(facts, note, any(meaning.genre for meaning, whose in tags if whose in _OWN))
        if note == note_on(artists[0]):
            facts.sound, facts.renown = note.sound.rpartition(", ")[2], note.renown
    implied: dict[str, float] = {}
    for genre, weight in facts.genres.items():
        for feel in vocabulary().feels_of(genre):
            implied[feel] = max(implied.get(feel, 0), weight)
    facts.feels = implied | facts.feels
    return facts


def _agrees(facts: TagFacts, note: Note) -> bool:
    """Whether the tags leave room for the note. If they do not, it may be on another act of that name."""
    kin = frozenset().union(*map(vocabulary().kin, note.genres))
    return not facts.genres or any(facts.genres.get(family, 0) >= 0.5 for family in kin)


def _with_note(facts: TagFacts, note: Note, has_own_genres: bool) -> TagFacts:
    """Fills in what the tags leave open. A track's own genres only get more exact: dance becomes techno."""
    known, discount = vocabulary(), 1 if has_own_genres else _WEIGHT_OF_AN_ARTISTS_TAG_THAT_NO_NOTE_HAS
    genres = {name: weight * discount for name, weight in facts.genres.items()}
    narrowest = {name for name in genres if not any(name in known.lineage(each)[1:] for each in genres)}
    for genre, weight in zip(note.genres, _WEIGHTS_OF_NOTED_GENRES, strict=False):
        for name in known.lineage(genre) if not has_own_genres or narrowest & {*known.lineage(genre)} else ():
            genres[name] = max(genres.get(name, 0), facts.genres.get(name, 0), weight)
    years = Counter(f"{year // 10}0s" for year in range(note.first_year, note.last_year + 1))
    too_late = str(note.last_year + _YEARS_AFTER_THE_PEAK_THAT_MARK_A_REISSUE)
    has_year = facts.decades and facts.decade_basis == "years" and min(facts.decades) < too_late
    feels = {name: 1.0 for name, feel in known.feels.items() if {name, *feel.moods} & {*note.moods}}
    opposed = {name for felt in facts.feels for name in known.feels[felt].against} if has_own_genres else ()
    return replace(
        facts,
        genres=genres,
        genre_basis=facts.genre_basis if facts.genres and facts.genre_basis == "tags" else "notes",
        decades=facts.decades if has_year else {name: count / years.total() for name, count in years.items()},
        decade_basis="years" if has_year else "notes",
        origins=facts.origins or frozenset(filter(None, [known.countries.get(note.country or "")])),
        feels=facts.feels | {name: weight for name, weight in feels.items() if name not in opposed},
        is_noted=True,
    )


def _tag_facts(tags: tuple[Tag, ...], artist: str, is_reissue: bool) -> TagFacts:
    named: tuple[dict[str, int], ...] = ({}, {})  # by whether only the audio says so
    unlisted: dict[str, None] = {}
    facts, years, decades, of_artist = TagFacts(), [], [], set()
    for meaning, whose in tags:
        facts.n_tags += not meaning.year
        if meaning.genre:
            counts = named[whose == "audio"]
            counts[meaning.genre] = counts.get(meaning.genre, 0) + (1 if whose == "artist" else 2)
        if meaning.unlisted and whose != "audio" and plain(meaning.unlisted) != plain(artist):
            unlisted[meaning.unlisted] = None
        if meaning.origin:
            facts.origins |= {meaning.origin}
        for feel in meaning.feels:
            weight = _WEIGHT_OF_AN_ARTISTS_FEEL if whose == "artist" else 1
            facts.feels[feel] = max(facts.feels.get(feel, 0), weight)
        for theme in meaning.themes:
            if whose != "artist" or vocabulary().themes[theme].of_artists:
                facts.tag_themes |= {theme}
        if whose in _OWN:
            if meaning.occasions:
                facts.occasions = facts.occasions.union(meaning.occasions)
            # A reissue's year says nothing of when the music was made.
            if meaning.year and not (is_reissue and meaning.year >= _FIRST_YEAR_OF_REISSUES):
                years.append(meaning.year)
            if meaning.decade:
                decades.append(meaning.decade)
        elif meaning.decade and whose == "artist":
            of_artist.add(meaning.decade)
    by_audio = not (named[False] or unlisted)
    facts.genres = dict(_genre_weights(tuple(named[by_audio].items()), tuple(unlisted)))
    if by_audio:
        facts.genres = {name: weight * _WEIGHT_OF_AUDIO for name, weight in facts.genres.items()}
        facts.genre_basis = "audio"
    if years or decades:
        facts.decades = {f"{min(years) // 10}0s" if years else min(decades): 1.0}
    else:
        facts.decades, facts.decade_basis = {name: 1 / len(of_artist) for name in sorted(of_artist)}, "tags"
    return facts


@lru_cache(maxsize=16_384)
def _genre_weights(counts: tuple[tuple[str, int], ...], unlisted: tuple[str, ...]) -> Mapping[str, float]:
    """A weight from 0 to 1 for each genre of a track, by its family's share of the tags.

    Ten pop tags and one of reggae are hardly reggae.
    """
    known, named = vocabulary(), dict(counts)
    families: Counter[str] = Counter()
    for name, count in named.items():
        families[known.family(name)] += count
    # "Pop" and "rock" are tagged on nearly everything, so a few such tags do not outvote a telling one.
    most = max(
        (count * (0.6 if known.genre(name).breadth else 1) for name, count in families.items()), default=1
    )
    weights = dict.fromkeys(unlisted, 1.0)
    # Nor is a track wholly each of five styles of jazz.
    styles = Counter(known.family(name) for name in named if known.genre(name).parents)
    for name in named:
        weight = min(1.0, families[known.family(name)] / (_SHARE_OF_TAGS_THAT_MAKES_A_FAMILY * most))
        rivals = styles[known.family(name)] - sum(
            known.are_nested(name, each) for each in named if known.genre(each).parents
        )
        for each in known.lineage(name):
            weights[each] = max(
                weights.get(each, 0), weight / (1 + 0.15 * rivals * bool(known.genre(each).parents))
            )
    return weights
