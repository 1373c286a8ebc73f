"""Which drafts may be published, and their case and punctuation. Drafts still hold their placeholders."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import regex

from features.captions import Caption, caption_words
from features.masking import PLACEHOLDER
from features.names import fold
from models.linernotes.precedents import Precedent, Profile

_WORD = regex.compile(r"[\p{L}\p{N}]\w*(?:['’&]\w+)*")
_SENTENCE_START = regex.compile(r"(?<=^\W*|(?<!\b(?:ft|feat|vs|\p{L})|\.)[.!?] )(?!artist\d)\p{Ll}")
_TITLE_WORD_START = regex.compile(r"(?<=^|[\s/-])(?!artist\d|(?<=.)(?:a|and|at|for|in|of|on|the|to)\b)\p{Ll}")
_INITIALS = regex.compile(r"\b\p{L}&\p{L}\b")
_LOOSE_END = regex.compile(
    r"(?:[,:;(&/–—-]|\b(?:a|an|and|or|the|of|with|from|by|your|ft|feat))[\s.!]*$", regex.I
)
_SMALL_WORDS = frozenset(caption_words("a all an and for from in is it of on the this to with you your"))
_LONGEST_NAME = 6
_CAPTIONS_THAT_MAKE_A_WORD_USUAL = 3
_SHARE_THAT_EARNS_THE_TITLE = 0.25


class CopyEditor:
    """A name gets into a caption only through a placeholder.

    Names that no playlist has cannot be listed, so the rule is turned around: every word must be an
    ordinary one, one that editors often use, or one of the playlist's tags.
    """

    def __init__(self, precedents: Sequence[Precedent], in_dictionary: Callable[[str], bool]) -> None:
        self._in_dictionary = in_dictionary
        self._lower_case = {
            word.replace("’", "'")
            for each in precedents
            if not each.caption.description.islower()
            for word in _WORD.findall(each.caption.description)
            if word.islower()
        }
        counts = Counter(word for each in precedents for word in set(each.caption.words()))
        self._usual = {word for word, count in counts.items() if count >= _CAPTIONS_THAT_MAKE_A_WORD_USUAL}
        self._artists = {_name(artist) for each in precedents for artist in each.profile.artists}

    def accepts(self, draft: Caption, playlist: Profile) -> bool:
        tag_words = set(caption_words(" ".join(playlist.tags)))
        ranks = [int(rank) for rank in PLACEHOLDER.findall(str(draft))]
        return (
            all(map(_well_formed, (draft.title, draft.description)))
            and all(1 <= rank <= len(playlist.artists) for rank in ranks)
            and (playlist.top_share >= _SHARE_THAT_EARNS_THE_TITLE or not PLACEHOLDER.search(draft.title))
            and all(
                word in tag_words or word in self._usual or self._ordinary(word) for word in draft.words()
            )
            and set(self._artists_named(draft, tag_words)) <= set(map(_name, playlist.artists))
        )

    def _ordinary(self, word: str) -> bool:
        plain = word.removesuffix("'s")
        return bool(PLACEHOLDER.fullmatch(plain)) or word in self._lower_case or self._in_dictionary(plain)

    def _artists_named(self, draft: Caption, tag_words: set[str]) -> Iterator[tuple[str, ...]]:
        """Many artists are called by ordinary words, which name them only where capitals say so."""
        for text in (draft.title, draft.description):
            words = _WORD.findall(text)
            for start in range(len(words)):
                for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                    name = _name(" ".join(words[start:end]))
                    if name in self._artists:
                        capitals_tell = len(name) > 1 or (text is draft.description and start > 0)
                        capitalised = words[start][0].isupper() and words[end - 1][0].isupper()
                        if not all(map(self._ordinary, name)) or (
                            capitals_tell and capitalised and not tag_words.issuperset(name)
                        ):
                            yield name


def _name(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("'s") for word in caption_words(fold(text)))


def _well_formed(text: str) -> bool:
    words = caption_words(text)
    pairs = list(pairwise(words))
    telling = [word for word in words if word not in _SMALL_WORDS]
    return (
        bool(words)
        and len(set(pairs)) == len(pairs)
        and all(first != second for first, second in pairs)
        and len(set(telling)) == len(telling)
        and not regex.search(r"[\n\ufffd<>]", text)
        and not _LOOSE_END.search(text)
        and text.count("(") == text.count(")")
        and text.count('"') % 2 == 0
    )


def polish(draft: Caption) -> Caption:
    """A title in title case, and a description in sentences."""
    title = _TITLE_WORD_START.sub(lambda letter: letter[0].upper(), draft.title.strip().rstrip("."))
    description = _SENTENCE_START.sub(lambda letter: letter[0].upper(), draft.description.strip())
    if not regex.search(r"[.!?…。][^\p{L}\p{N}]*$", description):
        description = regex.sub(
            r"(?<=[\p{L}\p{N}][)'\"’”]?)(?=[^\p{L}\p{N})'\"’”]*$)", ".", description, count=1
        )
    return Caption(*(_INITIALS.sub(lambda found: found[0].upper(), part) for part in (title, description)))
