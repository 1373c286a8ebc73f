"""A caption, and its words."""

from collections.abc import Callable
from dataclasses import dataclass

import regex

PARTS = ("full", "title", "description")

_MARKER = regex.compile(r"(?<!<)<++(title|description)>+", regex.I)
MARKED = regex.compile(r"(?:<title>)?(.*?)<description>(.*)", regex.I | regex.S)
# Apostrophes and "&" stay inside a word: "today's", "r&b".
WORD = regex.compile(r"[\p{L}\p{N}]\w*(?:['&]\w+)*")


@dataclass(frozen=True)
class Caption:
    title: str
    description: str

    def __str__(self) -> str:
        title, description = (_MARKER.sub(r"\1", part) for part in (self.title, self.description))
        return " ".join(filter(None, ["<title>", title, "<description>", description]))

    def map(self, change: Callable[[str], str]) -> "Caption":
        return Caption(change(self.title), change(self.description))

    def words(self, part: str = "full") -> list[str]:
        return caption_words(f"{self.title} {self.description}" if part == "full" else getattr(self, part))

    @classmethod
    def parse(cls, text: str) -> "Caption":
        """Splits text at its markers. Without the marker of a description, it is all title."""
        marked = MARKED.match(text)
        title, description = marked.groups() if marked else (regex.sub("(?i)^<title>", "", text), "")
        return cls(title.strip(), description.strip())


def caption_words(text: str) -> list[str]:
    """Lower-case words without punctuation: what PlayNTell learns, and what is counted and scored."""
    return WORD.findall(text.lower().replace("’", "'"))
