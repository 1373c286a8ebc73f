"""What one track's tags, titles and values say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import regex

from linernotes.features.profiles.tag_meanings import meaning_of
from linernotes.features.profiles.vocabulary import plain, vocabulary

# A reissue's year says nothing of when the music was made.
_REISSUE = regex.compile(
    r"\b(?:remaster\w*|anniversary|greatest hits|best of|anthology|collection|essential)\b"
)
_OURS = "audio."
_WEIGHT_OF_AUDIO = 0.85
_WEIGHT_OF_AN_ARTISTS_FEEL = 0.7
_SHARE_OF_TAGS_THAT_MAKES_A_FAMILY = 0.7

Tag = tuple[str, str, str]
"""Its text, its kind, and whose it is: track, album, artist or audio."""


@dataclass(frozen=True)
class TagFacts:
    n_tags: int = 0
    genres: Mapping[str, float] = field(default_factory=dict)
    """How far the track is each, from 0 to 1."""
    genre_basis: str = "tags"
    decade: str | None = None
    artist_decades: frozenset[str] = frozenset()
    origins: frozenset[str] = frozenset()
    feels: Mapping[str, float] = field(default_factory=dict)
    tag_themes: frozenset[str] = frozenset()
    occasions: frozenset[str] = frozenset()

    @property
    def is_tagged(self) -> bool:
        return self.n_tags > 0


@dataclass(frozen=True)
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
    tags = tuple(tuple(tag.split("\x1f")) for tag in row["tags"] or ())
    facts = dict(vars(_tag_facts(tags, artists[0] if artists else "")))
    titles = [plain(text) for text in (row["title"], row["album"]) if text]
    themes = frozenset(theme for words in titles for theme in _themes_in(words))
    if artists:  # such recordings are credited to names like "Rain Sounds"
        themes |= {"nature sounds", "soundscapes"}.intersection(_themes_in(plain(artists[0])))
    if implied := [genre for name in sorted(themes) if (genre := known.themes[name].genre)]:
        given = facts["genres"] if facts["genre_basis"] == "tags" else {}
        facts |= {
            "genres": {**given, **dict.fromkeys(implied, 1.0)},
            "genre_basis": "tags" if given else "titles",
        }
    if facts["decade"] and facts["decade"] >= "1990s" and any(map(_REISSUE.search, titles)):
        facts["decade"] = None
    values = dict(zip(row["value_names"] or (), row["values"] or (), strict=True))
    heard = {name.removeprefix(_OURS): values.pop(name) for name in list(values) if name.startswith(_OURS)}
    return TrackFacts(
        **facts, heard=heard, title=row["title"], artists=artists, title_themes=themes, values=values
    )


@lru_cache(maxsize=16_384)
def _themes_in(words: str) -> tuple[str, ...]:
    known = vocabulary()
    if not known.any_theme_in_title.search(words):
        return ()
    return tuple(name for name, theme in known.themes.items() if theme.is_in_title(words))


@lru_cache(maxsize=16_384)
def _tag_facts(tags: tuple[Tag, ...], artist: str) -> TagFacts:
    known, own_name = vocabulary(), plain(artist)
    meanings = [(meaning_of(text, kind), whose) for text, kind, whose in tags]
    named: dict[bool, Counter[str]] = {False: Counter(), True: Counter()}  # by whether only the audio says so
    unlisted: set[str] = set()
    feels: dict[str, float] = {}
    for meaning, whose in meanings:
        if meaning.genre:
            named[whose == "audio"][meaning.genre] += 1 if whose == "artist" else 2
        if meaning.unlisted and whose != "audio" and plain(meaning.unlisted) != own_name:
            unlisted.add(meaning.unlisted)
        for feel in meaning.feels:
            feels[feel] = max(feels.get(feel, 0), _WEIGHT_OF_AN_ARTISTS_FEEL if whose == "artist" else 1)
    by_audio = not (named[False] or unlisted)
    weights = _genre_weights(named[by_audio], unlisted)
    own = [meaning for meaning, whose in meanings if whose in ("track", "album")]
    years = [meaning.year for meaning in own if meaning.year]
    return TagFacts(
        n_tags=len(tags),
        genres={name: weight * _WEIGHT_OF_AUDIO for name, weight in weights.items()} if by_audio else weights,
        genre_basis="audio" if by_audio else "tags",
        decade=f"{min(years) // 10}0s"
        if years
        else min((each.decade for each in own if each.decade), default=None),
        artist_decades=frozenset(
            each.decade for each, whose in meanings if each.decade and whose == "artist"
        ),
        origins=frozenset(each.origin for each, _ in meanings if each.origin),
        feels=feels,
        tag_themes=frozenset(
            theme
            for each, whose in meanings
            for theme in each.themes
            if whose != "artist" or known.themes[theme].of_artists
        ),
        occasions=frozenset(occasion for each in own for occasion in each.occasions),
    )


def _genre_weights(named: Counter[str], unlisted: set[str]) -> dict[str, float]:
    """A weight from 0 to 1 for each genre of a track, by its family's share of the tags.

    Ten pop tags and one of reggae are hardly reggae.
    """
    known = vocabulary()
    families: Counter[str] = Counter()
    for name, count in named.items():
        families[known.family(name)] += count
    # "Pop" and "rock" are tagged on nearly everything, so a few such tags do not outvote a telling one.
    most = max(
        (count * (0.6 if known.genre(name).is_broad else 1) for name, count in families.items()), default=1
    )
    weights = dict.fromkeys(unlisted, 1.0)
    for name in named:
        weight = min(1.0, families[known.family(name)] / (_SHARE_OF_TAGS_THAT_MAKES_A_FAMILY * most))
        for each in known.lineage(name):
            weights[each] = max(weights.get(each, 0), weight)
    return weights
