"""Which drafts may be published, and their case and punctuation."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import regex

from linernotes.features.text.captions import WORD, Caption, caption_words
from linernotes.features.text.masking import PLACEHOLDER, unmask_artists
from linernotes.features.text.names import fold
from linernotes.models.captioners.format_1_drafting.precedents import Precedent, Profile
from linernotes.models.scoring.ngrams import ngrams

_SENTENCE_START = r"(?<=^\W*|(?<!\b(?:ft|feat|vs|\p{L})|\.)[.!?]\W* \W*)"
_FIRST_LETTER = regex.compile(rf"{_SENTENCE_START}(?!artist\d)\p{{Ll}}")
_CAPITALISED_WITHIN = regex.compile(rf"(?!{_SENTENCE_START})(?<![\w'’&])(?!I\b)\p{{Lu}}[\w'’&]*")
_TITLE_WORD_START = regex.compile(r"(?<=^|[\s/-])(?!artist\d|(?<=.)(?:a|and|at|for|in|of|on|the|to)\b)\p{Ll}")
_ALWAYS_CAPITALS = regex.compile(r"\b(?:\p{L}&\p{L}|edm|uk|dj|i)\b", regex.I)
_LOOSE_END = regex.compile(
    r"(?:[,:;(&/–—-]|\b(?:a|an|and|or|the|of|with|from|by|your|ft|feat|is|are))[\s.!]*$", regex.I
)
# Markup, half a character, and what could only be true of the artist for whom it was first written.
_UNFIT = regex.compile(r"[\n\ufffd<>]|\b(?:\p{L}\.){2}|\b(?:he|she|him|his|her)\b|(?-i:A)rtist\d", regex.I)
_SMALL_WORDS = frozenset(caption_words("a all an and for from in is it of on the this to with you your"))
_LONGEST_NAME = 6
_CAPTIONS_THAT_MAKE_A_WORD_USUAL = 3
_SHARE_THAT_EARNS_THE_TITLE = 0.25


class CopyEditor:
    """Rejects drafts that name anybody other than through a placeholder.

    Unknown names cannot be listed, so every word must be an ordinary one, one that editors often use, or one
    of the playlist's tags. It is a heuristic, made for English.
    """

    def __init__(self, precedents: Sequence[Precedent], in_dictionary: Callable[[str], bool]) -> None:
        self._in_dictionary = in_dictionary
        descriptions = [each.caption.description for each in precedents]
        cased = " ".join(text for text in descriptions if not text.islower()).replace("’", "'")
        self._lower_case = {
            word for word in WORD.findall(cased) if word.islower() and not regex.search(r"\D\d", word)
        }
        names = {word for text in descriptions for word in _capitalised_within(text)} - self._lower_case
        counts = Counter(word for each in precedents for word in set(each.caption.words()) - names)
        self._usual = {word for word, count in counts.items() if count >= _CAPTIONS_THAT_MAKE_A_WORD_USUAL}
        self._artists = {_name(artist) for each in precedents for artist in each.profile.artists}
        self._needs_title = any(each.caption.title for each in precedents)

    def accepts(self, draft: Caption, playlist: Profile) -> bool:
        """Whether a draft, which still holds its placeholders, is well formed and names nobody else."""
        tag_words = set(caption_words(" ".join(playlist.tags)))
        ranks = [int(rank) for rank in PLACEHOLDER.findall(str(draft))]
        return (
            (_well_formed(draft.title) if draft.title else not self._needs_title)
            and _well_formed(draft.description)
            and not _repeats_its_title(draft)
            and all(1 <= rank <= len(playlist.artists) for rank in ranks)
            and (playlist.top_share >= _SHARE_THAT_EARNS_THE_TITLE or not PLACEHOLDER.search(draft.title))
            and all(
                word in tag_words or word in self._usual or self._ordinary(word) for word in draft.words()
            )
            and tag_words.issuperset(_capitalised_within(draft.description))
            and set(self._artists_named(draft, tag_words)) <= set(map(_name, playlist.artists))
        )

    def _ordinary(self, word: str) -> bool:
        plain = word.removesuffix("'s")
        caseless = word == word.upper()  # numbers, and scripts in which a name cannot be told
        return (
            caseless
            or word in self._lower_case
            or bool(PLACEHOLDER.fullmatch(plain))
            or self._in_dictionary(plain)
        )

    def _artists_named(self, draft: Caption, tag_words: set[str]) -> Iterator[tuple[str, ...]]:
        """The known artists whom the draft names.

        An ordinary word counts as a name only if capitals say so.
        """
        for text in (draft.title, draft.description):
            words = WORD.findall(text.replace("’", "'"))
            for start in range(len(words)):
                for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                    if (name := _name(" ".join(words[start:end]))) in self._artists:
                        everyday = all(map(self._ordinary, name))
                        in_passing = words[start].islower() or words[end - 1].islower()
                        # Any word has a capital in a title, or at the start of a sentence.
                        usual = len(name) == 1 and (name[0] in self._lower_case or name[0] in self._usual)
                        if not (everyday and (in_passing or usual or tag_words.issuperset(name))):
                            yield name


def _capitalised_within(text: str) -> list[str]:
    return caption_words(" ".join(_CAPITALISED_WITHIN.findall(text)))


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
        and not _UNFIT.search(text)
        and not _LOOSE_END.search(text)
        and text.count("(") == text.count(")")
        and text.count('"') % 2 == 0
    )


def _repeats_its_title(draft: Caption) -> bool:
    title, description = draft.words("title"), draft.words("description")
    return bool(ngrams(title, 3) & ngrams(description, 3)) or set(description) <= {*title, *_SMALL_WORDS}


def trimmed(draft: Caption) -> Caption:
    """Drops a first sentence that only repeats the title."""
    first, _, rest = draft.description.partition(". ")
    return Caption(draft.title, rest) if rest and caption_words(first) == draft.words("title") else draft


def polish(draft: Caption, artists: Sequence[str]) -> Caption:
    """Puts the title in title case and the description in sentences, and restores the artists' names."""

    def upper(found: regex.Match[str]) -> str:
        return found[0].upper()

    title = _TITLE_WORD_START.sub(upper, draft.title.strip().rstrip("."))
    description = _FIRST_LETTER.sub(upper, draft.description.strip())
    if not regex.search(r"[.!?…。！？][^\p{L}\p{N}]*$", description):
        after_last_word = r"(?<=[\p{L}\p{N}][)'\"’”]?)(?=[^\p{L}\p{N})'\"’”]*$)"
        description = regex.sub(after_last_word, ".", description, count=1)
    for rank, artist in enumerate(artists, start=1):
        if artist.endswith((".", "!", "?")):
            description = description.replace(f"artist{rank}.", f"artist{rank}")
    return unmask_artists(
        Caption(title, description).map(lambda part: _ALWAYS_CAPITALS.sub(upper, part)), artists
    )
