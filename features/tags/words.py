"""Splits a tag into the words that are embedded, by the paper's rule."""

import re

_SEPARATORS = re.compile(r"[\s/\-,()&'.]+")


def tag_words(tag: str) -> list[str]:
    return [word for word in _SEPARATORS.split(tag.lower().replace("r&b", "rnb")) if len(word) > 1]
