"""Reads the captions in a language model's answer."""

import json
from collections.abc import Iterator

import regex

from linernotes.features.text.captions import Caption
from linernotes.features.text.cleaning import clean_title

_LONGEST_TITLE, _LONGEST_DESCRIPTION = 100, 400
# Some servers leave out the opening tag, and an answer that was cut off lacks the closing one.
_THINKING = regex.compile(r"(?is)\A.*</(?:think|thinking|reasoning)>|<(?:think|thinking|reasoning)>.*\Z")
_OBJECT = regex.compile(r"""\{(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}""")
_UNUSABLE = regex.compile(r"(?i)https?:|www\.|\.(?:com|net|org)\b|[<>{}\[\]]|^\W*$|\p{Cs}")
_REFUSAL = regex.compile(
    r"(?i)^\W*(?:(?:i['’]?m |i am )?sorry\b.{0,12}\b(?:i|but)\b|as an ai\b|"
    r"(?:i|we)(?: can(?:not|['’]t)| won['’]t|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:help with|assist|comply|fulfil|provide|write|create|generate|do that))"
)


def captions_in(answer: str, kept_title: str | None = None) -> Iterator[Caption]:
    """The usable captions in an answer. Its JSON may follow the model's thinking, prose or a code fence."""
    for found in _OBJECT.finditer(_THINKING.sub("", answer)):
        try:
            fields = json.loads(found[0])
        except (ValueError, RecursionError):
            continue
        title, description = kept_title or fields.get("title"), fields.get("description")
        if (
            isinstance(title, str)
            and isinstance(description, str)
            and len(description) <= _LONGEST_DESCRIPTION
        ):
            written = [description] if kept_title else [title, description]
            is_faulty = any(_UNUSABLE.search(text) or _REFUSAL.match(text) for text in written)
            if not is_faulty and (kept_title or len(title) <= _LONGEST_TITLE):
                yield Caption(kept_title or clean_title(title) or "", clean_title(description) or "")
