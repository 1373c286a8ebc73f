"""Finds names and terms in one part of a caption, and remembers which words have been accounted for."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import regex

from linernotes.features.profiles.vocabulary import plain, vocabulary

_TOKEN = regex.compile(r"&|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’][\p{L}\p{N}]+)*")
_ENDS_A_SENTENCE = regex.compile(r"[.!?:;|–—…\"“(\n]|\s-\s|\p{So}")
_QUOTED = regex.compile(r"[“\"]([^“”\"]+)[”\"]")
_BEFORE_AN_ARTIST = (" is", " featuring", " feat", " ft", " starring", " best of", " spotlight on")
_LONGEST_NAME = 12
_TAKEN = "\0"


@dataclass(frozen=True)
class Mention:
    words: str
    """In plain words."""
    written: str
    start: int
    end: int


class Text:
    def __init__(self, text: str, is_title: bool) -> None:
        self._text = text
        self._tokens = list(_TOKEN.finditer(text))
        self._words = [plain(f" {token[0]} ").replace(" ", "") or "n" for token in self._tokens]
        for at in range(1, len(self._words) - 1):  # as `plain` reads "rock 'n' roll"
            if self._words[at] == "n" and text[self._tokens[at].start() - 1] in " '’":
                self._words[at] = "and"
        capitals = sum(token[0][0].isupper() for token in self._tokens)
        # Where nearly every word has a capital, a capital says nothing.
        self._is_title = (
            is_title or text.isupper() or (len(self._tokens) > 3 and capitals > 0.85 * len(self._tokens))
        )

    def take(self, terms: regex.Pattern[str]) -> list[Mention]:
        """Takes a pattern's matches out of the plain words, and returns them."""
        joined = " ".join(self._words)
        return [
            self._taken(start := joined.count(" ", 0, found.start()), start + found[0].count(" ") + 1)
            for found in terms.finditer(joined)
        ]

    def take_quoted(self, titles: Iterable[str]) -> None:
        """Takes out quoted titles of the playlist's own tracks, which claim nothing."""
        if quotes := list(_QUOTED.finditer(self._text)):
            known = list(titles)
            for quote in quotes:
                if any(title.startswith(plain(quote[1])) for title in known):
                    for at, token in enumerate(self._tokens):
                        if quote.start() < token.start() < quote.end():
                            self._words[at] = _TAKEN

    def take_names(self, names: Collection[str], in_any_case: bool = False) -> list[Mention]:
        """Takes out these names, the longest at each place. "Smooth jazz" does not name a band Jazz."""
        known = vocabulary()
        return [
            self._taken(start, end)
            for start, end in self._spans(names)
            if in_any_case or not known.is_term(" ".join(self._words[start:end])) or self._stands_out(start)
        ]

    def take_other_artists(self, known: Collection[str], own_words: Collection[str]) -> list[Mention]:
        """Takes out absent artists: a known name that is written as one, or whoever follows "This Is"."""
        found = []
        for start, end in self._spans(known):
            words = self._words[start:end]
            is_featured = start > 0 and self._words[start - 1] in ("feat", "ft")
            is_name = is_featured or all(self._tokens[at][0][0].isupper() for at in (start, end - 1))
            is_announced = " ".join(["", *self._words[max(start - 2, 0) : start]]).endswith(_BEFORE_AN_ARTIST)
            is_clear = is_announced or (not self._is_title and (self._stands_out(start) or len(words) > 1))
            if (
                is_name
                and is_clear
                and not self._is_harmless(words, own_words)
                and not self._goes_on(start, end)
            ):
                found.append(self._taken(start, end))
        rest = self._words[2:]
        if (
            self._is_title
            and self._words[:2] == ["this", "is"]
            and rest
            and _TAKEN not in rest
            and not self._is_harmless(rest, own_words)
        ):
            found.append(self._taken(2, len(self._words)))
        return found

    def take_proper_nouns(self, own_words: Collection[str]) -> list[Mention]:
        """Takes out the capitalised words inside sentences, such as places or unknown artists."""
        return [
            self._taken(at, at + 1)
            for at, word in enumerate(self._words)
            if word != _TAKEN
            and self._stands_out(at)
            and word not in own_words
            and word not in vocabulary().capitalised
        ]

    def _spans(self, names: Collection[str]) -> Iterator[tuple[int, int]]:
        for start in range(len(self._words)):
            for end in range(min(start + _LONGEST_NAME, len(self._words)), start, -1):
                words = " ".join(self._words[start:end])
                if (
                    words not in names
                    and words[:-1] in names
                    and self._tokens[end - 1][0][-2:] in ("'s", "’s")
                ):
                    self._words[end - 1], words = self._words[end - 1][:-1], words[:-1]
                    self._tokens[end - 1] = _TOKEN.match(
                        self._text, self._tokens[end - 1].start(), self._tokens[end - 1].end() - 2
                    )
                if words in names:
                    yield start, end
                    break

    def _stands_out(self, at: int) -> bool:
        """Whether a word has a capital that neither a title nor the start of a sentence explains."""
        before = self._text[self._tokens[at - 1].end() : self._tokens[at].start()] if at else "."
        return self._tokens[at][0][0].isupper() and not self._is_title and not _ENDS_A_SENTENCE.search(before)

    def _goes_on(self, start: int, end: int) -> bool:
        """Whether the words are only part of a longer name, as "York" is of "New York"."""
        return any(
            0 <= at < len(self._words)
            and self._stands_out(at)
            and self._text[self._tokens[gap - 1].end() : self._tokens[gap].start()] in (" ", "-")
            for at, gap in ((start - 1, start), (end, end))
        )

    def _is_harmless(self, words: list[str], own_words: Collection[str]) -> bool:
        known, name = vocabulary(), " ".join(words)
        return (
            all(word in own_words for word in words)
            or known.is_term(name)
            or name in known.places
            or name in known.capitalised
        )

    def _taken(self, start: int, end: int) -> Mention:
        first, last = self._tokens[start].start(), self._tokens[end - 1].end()
        mention = Mention(" ".join(self._words[start:end]), self._text[first:last], first, last)
        self._words[start:end] = [_TAKEN] * (end - start)
        return mention
