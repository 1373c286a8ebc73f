"""What one tag says about a track."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from linernotes.features.profiles.vocabulary import decades_in, pattern, plain, vocabulary

_YEAR = regex.compile(r"(?:19|20)\d\d")
_KIND_OF_GENRES = regex.compile("genre|style")
_NAME_OF_A_GENRE = regex.compile(r"\p{L}[\p{L}\p{M}'&-]*(?: [\p{L}\p{M}'&-]+){0,2}")
_LONGEST_NAME = 30


@dataclass(frozen=True, eq=False)  # one object per tag, which is quick to hash
class Meaning:
    genre: str | None = None
    unlisted: str | None = None
    """The tag itself, if it may be the name of a genre that the lexicon lacks."""
    year: int | None = None
    decade: str | None = None
    origin: str | None = None
    feels: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    occasions: tuple[str, ...] = ()


@lru_cache(maxsize=65_536)
def meaning_of(tag: str, kind: str) -> Meaning:
    known, words = vocabulary(), plain(tag)
    if _YEAR.fullmatch(words):
        return Meaning(year=int(words))
    decades = decades_in(words)
    origin = next((known.origins[word] for word in words.split() if word in known.origins), None)
    feels = tuple(name for name, feel in known.feels.items() if pattern(feel.tags).fullmatch(words))
    themes = tuple(name for name, theme in known.themes.items() if pattern(theme.tags).fullmatch(words))
    occasions = tuple(name for name, occasion in known.occasions.items() if occasion.is_said_in(words))
    genre, unlisted = known.genre_tags.get(words) or known.genre_tags.get(words.removesuffix(" music")), None
    if not genre and kind != "country" and not known.junk.fullmatch(words):
        bare = " ".join(
            word for word in words.split() if word not in known.origins and word not in known.fillers
        )
        genre = known.head_of(words) or known.head_of(bare)
        says_something_else = decades or origin or feels or themes or occasions
        may_name_genre = genre or kind == "tag" or _KIND_OF_GENRES.search(kind)
        if may_name_genre and bare not in known.genre_tags and not says_something_else:
            name = " ".join(tag.lower().split())
            unlisted = name if len(name) <= _LONGEST_NAME and _NAME_OF_A_GENRE.fullmatch(name) else None
    return Meaning(
        genre, unlisted, None, decades[0] if len(decades) == 1 else None, origin, feels, themes, occasions
    )
