"""Artist masking: the playlist's k-th most frequent artist is written `artist<k>`."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import regex

from linernotes.features.text.captions import Caption
from linernotes.features.text.names import artist_key, fold

PLACEHOLDER = regex.compile(r"\bartist(\d{1,6})\b")
_WORD, _PUNCTUATION = regex.compile(r"\w+"), regex.compile(r"[^\w ]")
# Scripts written without spaces have no word edges to respect, and Korean joins particles to a name.
_SPACED_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}]]"


def mask_artists(text: str, ranked_artists: Sequence[str]) -> str:
    """Replaces artists' names with `artist1` and so on, whatever their case or accents.

    Only whole words match, and the longest name wins.
    """
    letters = list(text) if text.isascii() else regex.findall(r"\X", text)
    folded_letters = text.lower() if text.isascii() else [fold(letter) for letter in letters]
    folded = "".join(folded_letters)
    ranks: dict[str, int] = {}
    for rank, artist in enumerate(ranked_artists, start=1):
        for key in _spellings(artist):
            if key in folded:
                ranks.setdefault(key, rank)
    if not ranks:
        return text

    letter_at = {at: index for index, at in enumerate(accumulate(map(len, folded_letters), initial=0))}
    mention = "|".join(_whole_word(key) for key in sorted(ranks, key=len, reverse=True))
    pieces, done = [], 0
    for match in regex.finditer(mention, folded, regex.V1):
        if match.start() in letter_at and match.end() in letter_at:
            start, end = letter_at[match.start()], letter_at[match.end()]
            # The placeholder must stay a word of its own, also next to a script without spaces.
            before = " " if start and regex.match(r"\w", letters[start - 1]) else ""
            after = " " if end < len(letters) and regex.match(r"\w", letters[end]) else ""
            pieces += [*letters[done:start], f"{before}artist{ranks[match[0]]}{after}"]
            done = end
    return "".join(pieces + letters[done:])


@lru_cache(maxsize=65536)
def _spellings(artist: str) -> list[str]:
    """The artist's name with and without punctuation, as in "jay z". "Fun." keeps its stop."""
    key = artist_key(artist)
    if len(_WORD.findall(key)) < 2:
        return [key] if key else []
    spaced = [" ".join(_WORD.findall(each)) for each in (key, key.replace("'", ""), key.replace("&", "and"))]
    return list(dict.fromkeys([key, *spaced, " ".join(_PUNCTUATION.sub("", key).split())]))


def _whole_word(key: str) -> str:
    # One character, such as the artist "愛", would be found inside other words.
    letter = _SPACED_LETTER if len(key) > 1 else r"\w"
    # The apostrophe rule keeps an artist "M" out of "I'm", and "Don" out of "don't", but allows "Eve's".
    # French elides before a name, as in "d'Orelsan".
    apostrophe = r"(?<!\b[dl]'|qu')(?<=\w')" if len(key) > 2 else r"(?<=\w')"
    return rf"(?<!{letter})(?!{apostrophe}){regex.escape(key)}(?!{letter}|'(?!s\b)\w)"


def unmask_artists(caption: Caption, ranked_artists: Sequence[str]) -> Caption:
    """Puts the names back as they are spelled. A rank that the playlist lacks becomes its first artist."""

    def name(placeholder: regex.Match[str]) -> str:
        rank = int(placeholder[1])
        if not ranked_artists:
            return "various artists"
        return ranked_artists[rank - 1 if 1 <= rank <= len(ranked_artists) else 0]

    return caption.map(lambda part: PLACEHOLDER.sub(name, part))
