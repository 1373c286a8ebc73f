"""Turns a service's title or description into plain text."""

import html
import unicodedata

import regex

# Only tags that services use are markup: "<3" and a title such as "<script>" are text.
_INLINE_TAG = regex.compile(r"</?(?:a|b|i|u|em|strong|span)(?:\s[^<>=]*+=[^<>]*+)?\s*+>", regex.I)
_BREAK_TAG = regex.compile(r"</?(?:br|p|div)\s*/?>", regex.I)
_MARKDOWN_LINK = regex.compile(r"\[([^\[\]]*)\]\((?:https?://|spotify:)[^()\s]*\)")
_BARE_LINK = regex.compile(r"\b(?:https?://|spotify:\w+:)[^\s。！？]*[^\s.,!?)。！？]")
# `html.unescape` alone also reads "&copy" and "&not" without the semicolon, as in "rock&notes".
_ENTITY = regex.compile(r"&#?\w{1,10};")

_PLACEHOLDERS = {"", "null", "NULL", "undefined", "None", "nan", "NaN", "N/A"}
_LABEL = (
    r"(?:(?:on (?:the )?)?cover(?: ?/ ?artwork| artist| art| photo| star)?"
    r"|artwork|photo|foto|capa|(?:en )?portada)"
    r"(?: ?[:：]|(?<=(?:^|[.!?(] ?)cover) ?- )"
)
_BRACKETED_CREDIT = regex.compile(rf"\( ?{_LABEL}(?:[^()]|\([^()]*\))*\)", regex.I)
# A credit ends with its line or its sentence. A stop after an initial or a title ("B. B. Unit", "Dr. Unit")
# ends nothing, nor does one before a single last word, nor the one in "Panic! At The Unit".
_SENTENCE_END = (
    r"(?<!\b(?:\p{L}(?=\. \p{L}\.)|\p{L}\.\p{L}|dr|mr|mrs|ms|st|jr|feat|ft|vs))"
    r"[.!?] (?=(?-i:[\p{Lu}\d]\S* (?:\S+ )*?\p{Ll}))| \| |。(?=.)"
)
# In "Under cover: spy themes", the label is part of a phrase.
_STARTS_ANEW = r"(?<!\p{Latin})(?!(?<=^\p{Latin}+ )(?-i:cover|photo|artwork))"
_CREDIT = regex.compile(rf"(?:[/|;,–—-] )?{_STARTS_ANEW}{_LABEL} ?.+?(?:{_SENTENCE_END}|$)", regex.I)


def _tidy(text: str) -> str:
    return " ".join(regex.sub(r"\p{Cc}", " ", text).split())


def _plain_lines(raw: str | None) -> list[str]:
    text = raw or ""
    for _ in range(2):  # some descriptions were escaped twice
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _BREAK_TAG.sub("\n", _INLINE_TAG.sub("", text))
    text = _BARE_LINK.sub("", _MARKDOWN_LINK.sub(r"\1", text))
    # A label at the end of a line belongs with the name on the next.
    lines = regex.split(r"(?<!: *)\n", unicodedata.normalize("NFC", text))
    return [_tidy(line) for line in lines]


def clean_title(raw: str | None) -> str | None:
    """Decodes entities, reduces links to their text and collapses white space. None if nothing is left."""
    return _tidy(" ".join(_plain_lines(raw))) or None


def clean_description(raw: str | None) -> str | None:
    """Cleans as `clean_title` does, and drops "Cover: …" credits, which describe the picture."""
    lines = (_CREDIT.sub(" ", _BRACKETED_CREDIT.sub(" ", line)) for line in _plain_lines(raw))
    text = _tidy(" ".join(lines))
    return None if text in _PLACEHOLDERS else text
