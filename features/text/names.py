"""Comparing names that people spell in more than one way."""

import unicodedata
from functools import lru_cache

import regex

# Latin, Greek and Cyrillic accents only: in kana or Devanagari a mark makes another letter.
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_VIETNAMESE = regex.compile(r"[ơư\u1ea0-\u1ef9]")
_SPACE = regex.compile(r"[\s\p{Cc}]+")
# In scripts without spaces each sign counts as a word, and so does each emoji.
_SIGN = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{So}"
_WORD = regex.compile(rf"[{_SIGN}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{_SIGN}]]+", regex.V1)


@lru_cache(maxsize=65536)
def fold(text: str) -> str:
    """Removes case and accents. Punctuation stays, since it is all there is of a name such as "!!!"."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain).replace("’", "'")


def words_of(text: str | None) -> tuple[str, ...]:
    """A text's words, without case, accents or punctuation."""
    return tuple(_WORD.findall(fold(text or "")))


def name_key(*names: str | None) -> str | None:
    """One key for an artist, or for an artist and a title. None if a part is missing."""
    parts = [artist_key(name) if name else "" for name in names]
    return " :: ".join(parts) if all(parts) else None


def song_id(artist: str | None, title: str | None) -> str | None:
    """The id of a track that has only an artist and a title.

    It is stored, so it may never change. In Vietnamese, other tone marks make another song.
    """
    exact = unicodedata.normalize("NFC", (title or "").casefold())
    if (by := name_key(artist)) and _VIETNAMESE.search(exact):
        return f"{by} :: {' '.join(exact.split())}"
    return name_key(artist, title)


@lru_cache(maxsize=65536)
def artist_key(name: str) -> str:
    """One name without case, accents or odd spaces."""
    if name.isascii() and name.isprintable():
        return " ".join(name.lower().split())
    return _SPACE.sub(" ", fold(name)).strip()
