"""Finds names and terms in one part of a caption, and remembers which words have been accounted for."""

import re
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from operator import add

import regex

from linernotes.features.profiles.artist_notes import is_noted
from linernotes.features.profiles.vocabulary import plain, vocabulary

_TOKEN = regex.compile(r"&|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’][\p{L}\p{N}]+)*")
_ENDS_A_SENTENCE = regex.compile(r"[.!?:;|–—…\"“(\n]|\s-\s|\p{So}")
_QUOTED = regex.compile(r"[“\"]([^“”\"]+)[”\"]")
_BETWEEN_NAMES = regex.compile(r",? (?:and|&|or|to) |, | ?[/+] ?")
_PAUSE = regex.compile("[,;:.!?] ")
_CLAUSE_END = regex.compile(r"[.!?;:]\s|,\s(?=but\b)")
_LONGEST_NAME, _LONGEST_CONTEXT = 9, 150  # in words, and in characters
_TAKEN = "\0"


@dataclass(frozen=True)
class Mention:
    words: str
    """In plain words."""
    written: str
    start: int
    end: int


class Text:
    def __init__(self, text: str, is_title: bool, is_english: bool = True) -> None:
        self._text, self._is_english = text, is_english
        self._tokens = list(_TOKEN.finditer(text))
        self._words = [plain(f" {token[0]} ").replace(" ", "") or "n" for token in self._tokens]
        for at in range(1, len(self._words) - 1):  # as `plain` reads "rock 'n' roll"
            if self._words[at] == "n" and text[self._tokens[at].start() - 1] in " '’":
                self._words[at] = "and"
        # No term runs over a comma: "indie, pop" is not indie pop.
        ends = [0, *(token.end() for token in self._tokens)]
        self._gaps = [
            "," if _PAUSE.search(text[end : token.start()]) else " "
            for end, token in zip(ends, self._tokens, strict=False)
        ]
        self._is_title, self._names = is_title, list[Mention]()
        self._joined = ""  # the plain words, until one changes

    def stands(self, mention: Mention, context: str) -> bool:
        """Whether the words around a mention are of a context in `lexicon/words.toml`, such as `hedged`."""
        before, after = vocabulary().contexts[context]
        lead = _CLAUSE_END.split(self._text[: mention.start][-_LONGEST_CONTEXT:])[-1]
        lead, rest = (each.lower().replace("’", "'") for each in (lead, self._text[mention.end :]))
        return bool(before.search(lead) or after.match(rest))

    def take(self, terms: re.Pattern[str]) -> list[Mention]:
        """Takes a pattern's matches out of the plain words, and returns them."""
        joined = self._joined = self._joined or "".join(map(add, self._gaps, self._words))
        if not terms.search(joined):
            return []
        spaced = joined.replace(",", " ")
        return [
            self._taken(start := spaced.count(" ", 0, found.start()) - 1, start + found[0].count(" ") + 1)
            for found in terms.finditer(joined)
        ]

    def take_quoted(self) -> list[Mention]:
        inside = (
            [at for at, token in enumerate(self._tokens) if quote.start() < token.start() < quote.end()]
            for quote in _QUOTED.finditer(self._text)
        )
        return [self._taken(each[0], each[-1] + 1) for each in inside if each]

    def take_phrases(self, phrases: Collection[str]) -> list[Mention]:
        return [self._taken(start, end) for start, end in self._spans(phrases)]

    def may_name_a_title(self) -> bool:
        return any(
            token[0][-2:] in ("'s", "’s") or (word != _TAKEN and self._stands_out(at))
            for at, (token, word) in enumerate(zip(self._tokens, self._words, strict=True))
        )

    def take_titles(self, titles: Collection[str]) -> list[Mention]:
        """Takes out those of the songs that are written as names, without quotes."""
        return [self._taken(start, end) for start, end in self._spans(titles) if self._stands_out(end - 1)]

    def take_names(self, names: Collection[str]) -> list[Mention]:
        """Takes out these artists, the longest at each place. "Smooth jazz" does not name a band Jazz."""
        known = vocabulary()
        self._names += [
            self._taken(start, end)
            for start, end in self._spans(names)
            if not known.is_term(" ".join(self._words[start:end])) or self._stands_out(start)
        ]
        return list(self._names)

    def take_other_artists(self, in_home: Container[str], own_words: Collection[str]) -> list[Mention]:
        """Takes out the names that surely mean an artist who is not there.

        Many artists are named after a place or an everyday word, so one word is not enough by itself.
        """
        left = [token for token, word in zip(self._tokens, self._words, strict=True) if word != _TAKEN]
        # Where nearly every word has a capital, a capital says nothing.
        self._is_title |= len(left) > 3 and sum(token[0][0].isupper() for token in left) > 0.85 * len(left)
        spans = {span: self._mention(*span) for span in self._known_names(in_home, own_words)}
        listed, found = [*self._names, *spans.values()], []
        for (start, end), name in spans.items():
            gaps = (self._text[min(name.end, other.end) : max(name.start, other.start)] for other in listed)
            # German gives every noun a capital.
            is_marked = (self._is_english and self._stands_out(start)) or (
                not start and name.written.isupper()
            )
            is_plain = end - start > 1 or (
                is_marked and is_noted(name.written) and not self.stands(name, "no_artist")
            )
            if self.stands(name, "announced") or (
                not self._is_title
                and (is_plain or self.stands(name, "credited") or any(map(_BETWEEN_NAMES.fullmatch, gaps)))
            ):
                found.append(self._taken(start, end))
        rest = self._words[2:]
        is_profile = self._is_title and self._words[:2] == ["this", "is"] and rest and _TAKEN not in rest
        if is_profile and not self._is_harmless(rest, own_words):
            found.append(self._taken(2, len(self._words)))
        return found

    def take_proper_nouns(self, own_words: Collection[str]) -> list[Mention]:
        """Takes out each run of capitalised words inside a sentence, such as a place or an unknown artist."""
        common = vocabulary().capitalised.union(own_words, [_TAKEN])
        marks = "".join(
            "x" if word not in common and self._stands_out(at) else " " for at, word in enumerate(self._words)
        )
        return [self._taken(*run.span()) for run in re.finditer("x+", marks)]

    def _known_names(self, in_home: Container[str], own_words: Collection[str]) -> Iterator[tuple[int, int]]:
        done = 0
        for start, token in enumerate(self._tokens):
            is_featured = start > 0 and self._words[start - 1] in ("feat", "ft")  # in any letter case
            if start < done or not (token[0][0].isupper() or is_featured):
                continue
            for end in range(min(start + _LONGEST_NAME, len(self._words)), start, -1):
                if _TAKEN in self._words[start:end] or (
                    self._tokens[end - 1][0][0].islower() and not is_featured
                ):
                    continue
                name = self._mention(start, end).written.replace("’", "'")
                if any(is_noted(each) or plain(each) in in_home for each in {name, name.removesuffix("'s")}):
                    if not (is_noted(name) or plain(name) in in_home):
                        self._drop_possessive(end - 1)
                    if not (
                        self._is_harmless(self._words[start:end], own_words) or self._goes_on(start, end)
                    ):
                        yield start, end
                    done = end
                    break

    def _spans(self, names: Collection[str]) -> Iterator[tuple[int, int]]:
        firsts = {name.partition(" ")[0] for name in names}
        for start, first in enumerate(self._words):
            if first not in firsts and first[:-1] not in firsts:
                continue
            for end in range(min(start + _LONGEST_NAME, len(self._words)), start, -1):
                words = " ".join(self._words[start:end])
                is_possessive = self._tokens[end - 1][0].endswith(("'s", "’s"))
                if is_possessive and words not in names and words[:-1] in names:
                    self._drop_possessive(end - 1)
                    words = words[:-1]
                if words in names:
                    yield start, end
                    break

    def _drop_possessive(self, at: int) -> None:
        token, self._words[at], self._joined = self._tokens[at], self._words[at][:-1], ""
        self._tokens[at] = _TOKEN.match(self._text, token.start(), token.end() - 2)

    def _stands_out(self, at: int) -> bool:
        """Whether a word has a capital that neither a title nor the start of a sentence explains."""
        before = self._text[self._tokens[at - 1].end() : self._tokens[at].start()] if at else "."
        return self._tokens[at][0][0].isupper() and not self._is_title and not _ENDS_A_SENTENCE.search(before)

    def _goes_on(self, start: int, end: int) -> bool:
        """Whether the words are only part of a longer name, as "York" is of "New York"."""
        if start > 1 and self._words[start - 1] in ("for", "of") and self._stands_out(start - 2):
            return self._words[start - 2] not in (_TAKEN, "best")
        return self._is_english and any(
            0 <= at < len(self._words)
            and self._stands_out(at)
            and self._text[self._tokens[gap - 1].end() : self._tokens[gap].start()] in (" ", "-")
            for at, gap in ((start - 1, start), (end, end))
        )

    def _is_harmless(self, words: list[str], own_words: Collection[str]) -> bool:
        known, name = vocabulary(), " ".join(words).removeprefix("the ")
        return (
            all(word in own_words for word in name.split())
            or known.is_term(name)
            or name in known.places
            or name in known.capitalised
            or bool(known.idioms.fullmatch(name))
        )

    def _mention(self, start: int, end: int) -> Mention:
        first, last = self._tokens[start].start(), self._tokens[end - 1].end()
        return Mention(" ".join(self._words[start:end]), self._text[first:last], first, last)

    def _taken(self, start: int, end: int) -> Mention:
        mention = self._mention(start, end)
        self._words[start:end], self._joined = [_TAKEN] * (end - start), ""
        return mention
