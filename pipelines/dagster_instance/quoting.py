"""Tells whether a message quotes one of many texts, in any case, escaped or cut short."""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from linernotes.runtime.terminal import printable

_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~…]+")
_START = 16  # a message that has this much of a text quotes it
_WHOLE_WORD = 6  # a shorter text, such as the id 1, is not sought as the start of a longer word


def quoting(texts: Iterable[str]) -> Callable[[str], bool]:
    starts, wordless = set(), set()
    for text in filter(str.strip, texts):
        for spelling in {text, repr(text), ascii(text), json.dumps(text)}:
            if words := _words(spelling):
                starts.add(f"{words} " if len(words) < _WHOLE_WORD else words[:_START])
            else:
                wordless.add(text.strip())
    lengths = set(map(len, starts))

    @lru_cache(maxsize=4096)
    def quotes(message: str) -> bool:
        words = f" {_words(message)} "
        places = (space.end() for space in re.finditer(" ", words))
        return any(text in message for text in wordless) or any(
            words[at : at + length] in starts for at in places for length in lengths
        )

    return quotes


def _words(text: str) -> str:
    return _BETWEEN_WORDS.sub(" ", printable(text)).strip().casefold()
