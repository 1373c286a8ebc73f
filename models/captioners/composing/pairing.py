"""Pairs titles with descriptions, so that the one does not repeat the other."""

from collections.abc import Iterator
from itertools import chain, cycle, islice

from linernotes.features.text.captions import Caption, caption_words

_DESCRIPTIONS_TRIED = 6
_SMALL_WORDS = {"the", "a", "and", "of", "for", "to", "in", "on", "at", "with", "your", "from", "by"}


class Pairing:
    def __init__(self, descriptions: Iterator[str], subject: str, bare: Caption) -> None:
        """The title or the description should name the `subject`. `bare` supplies a part that is missing."""
        self._subject = set(caption_words(subject)) - _SMALL_WORDS
        self._descriptions, self._bare = descriptions, bare
        self._waiting: list[str] = []
        self._used: list[str] = []
        self._titles: list[str] = []

    def captions(self, titles: Iterator[str], last_titles: Iterator[str]) -> Iterator[Caption]:
        """Pairs each title with a description.

        First come the `titles` for which a description has other words, then the rest, then `last_titles`.
        The shorter of the two lists, titles and descriptions, is used over again.
        """
        repeated = []
        for title in titles:
            if (at := self._other_words_at(title)) is None:
                repeated.append(title)
            else:
                yield from self._caption(title, at)
        for title in chain(repeated, last_titles):
            yield from self._caption(title, self._naming_at(title))
        rest = [*self._waiting, *self._descriptions] or ([] if self._titles else [self._bare.description])
        yield from map(Caption, cycle(self._titles or [self._bare.title]), rest)

    def _other_words_at(self, title: str) -> int | None:
        words = set(caption_words(title)) - _SMALL_WORDS
        for at in range(_DESCRIPTIONS_TRIED):
            if not self._has(at):
                break
            others = set(caption_words(self._waiting[at]))
            if words.isdisjoint(others) and (not self._subject or self._subject & (words | others)):
                return at
        return None

    def _naming_at(self, title: str) -> int:
        """The index of the first description that, with this title, names the subject. Else 0."""
        tried = (at for at in range(_DESCRIPTIONS_TRIED) if self._has(at))
        return next(
            (at for at in tried if self._subject & set(caption_words(f"{title} {self._waiting[at]}"))), 0
        )

    def _has(self, at: int) -> bool:
        self._waiting += islice(self._descriptions, max(0, at + 1 - len(self._waiting)))
        return at < len(self._waiting)

    def _caption(self, title: str, at: int) -> Iterator[Caption]:
        if title not in self._titles:
            again = self._used[len(self._titles) % len(self._used)] if self._used else self._bare.description
            self._titles.append(title)
            if is_new := self._has(at):
                self._used.append(self._waiting.pop(at))
            yield Caption(title, self._used[-1] if is_new else again)
