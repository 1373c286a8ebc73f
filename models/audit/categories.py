"""What each author writes about: the share of their captions that touch each category."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import regex

from linernotes.features.text.captions import caption_words
from linernotes.models.audit.results import Result

OUR_KEYWORDS = Path(__file__).with_name("keywords.csv")
THEME = "theme"
_TOP = 50
_LONGEST_KEYWORD = 5
# Where the music might be heard: "could be used", "may also be playing".
_THEME = regex.compile(
    r"\b(?:can|could|may|might|would) (?:\w+ )?(?:be|have been) (?:used|played|playing|heard)\b"
)

Keywords = Mapping[str, str]
"""Each keyword's category."""


@dataclass(frozen=True)
class Written:
    author: str
    caption: str
    aspects: Sequence[str] | None = None


def phrase(text: str) -> str:
    return " ".join(caption_words(text))


def keywords_in(text: str, keywords: Keywords) -> set[str]:
    """The keywords that the text has as whole words, in the singular or with a plural s."""
    words = caption_words(text)
    runs = {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_KEYWORD + 1)
    }
    return (runs | {run.removesuffix("s") for run in runs}) & keywords.keys()


def top_aspects(aspects_by_author: Iterable[Sequence[set[str]]]) -> list[str]:
    """The 50 aspects that most authors have among their own 50 commonest. Summed shares break ties."""
    authors: Counter[str] = Counter()
    shares: dict[str, float] = defaultdict(float)
    for captions in aspects_by_author:
        counts = Counter(chain.from_iterable(captions))
        authors.update(sorted(counts, key=lambda aspect: (-counts[aspect], aspect))[:_TOP])
        for aspect, count in counts.items():
            shares[aspect] += count / len(captions)
    return sorted(authors, key=lambda aspect: (-authors[aspect], -shares[aspect], aspect))[:_TOP]


def category_shares(captions: Sequence[Written], keywords: Keywords) -> Iterator[Result]:
    """Each author's share of captions that touch each category.

    Only the keywords that the top aspects hold count. Without aspects, a caption's keywords stand in.
    """
    has_aspects = any(each.aspects for each in captions)
    mentions: dict[str, list[set[str]]] = defaultdict(list)
    aspects: dict[str, list[set[str]]] = defaultdict(list)
    themes: Counter[str] = Counter()
    for each in captions:
        found = keywords_in(each.caption, keywords)
        mentions[each.author].append(found)
        aspects[each.author].append(set(map(phrase, each.aspects or ())) - {""} if has_aspects else found)
        themes[each.author] += bool(_THEME.search(phrase(each.caption)))
    chosen = {word for aspect in top_aspects(aspects.values()) for word in keywords_in(aspect, keywords)}

    for author, found_in_each in mentions.items():
        total = len(found_in_each)
        yield Result("captions", total, author)
        touched = Counter(name for found in found_in_each for name in {keywords[w] for w in found & chosen})
        for category in dict.fromkeys(keywords.values()):
            yield Result(f"share_{category}", touched[category] / total, author)
        yield Result(f"share_{THEME}", themes[author] / total, author)
