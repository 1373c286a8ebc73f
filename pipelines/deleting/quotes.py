"""Finds the texts of a purge in other text, as whole words, in any case and with any punctuation."""

from collections import defaultdict
from collections.abc import Iterable

from linernotes.features.text.names import words_of

_SHORTEST_NUMBER = 6  # a shorter one, such as the id 1, is in any caption's evidence


def is_telling(words: str) -> bool:
    return bool(words) and not (words.isdigit() and len(words) < _SHORTEST_NUMBER)


class Quotes:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for text in texts:
            if is_telling("".join(words := words_of(text))):
                self._texts[words].add(text)
                self._lengths[words[0]].add(len(words))

    def within(self, other: str | None) -> set[str]:
        """The texts that `other` quotes."""
        words = words_of(other) if self._texts else ()
        return {
            text
            for at, word in enumerate(words)
            for length in self._lengths.get(word, ())
            for text in self._texts.get(words[at : at + length], ())
        }
