"""Turns a service's title or description into plain text."""

import html
import unicodedata

import regex

# Only tags that services use are markup: "<3" and a title such as "<script>" are text.
_INLINE_TAG = regex.compile(r"</?(?:a|b|i|u|em|strong|span)(?:\s[^<>]*=[^<>]*)?\s*>", regex.I)
_BREAK_TAG = regex.compile(r"</?(?:br|p|div)\s*/?>", regex.I)
_MARKDOWN_LINK = regex.compile(r"\[([^\[\]]*)\]\((?:https?://|spotify:)[^()\s]*\)")
_BARE_LINK = regex.compile(r"\b(?:https?://|spotify:\w+:)\S*[^\s.,!?)]")
# `html.unescape` alone also reads "&copy" and "&not" without the semicolon, as in "rock&notes".
_ENTITY = regex.compile(r"&#?\w{1,10};")

_LABEL = (
    r"(?:cover(?: ?/ ?artwork| artist| art| photo| star)?|artwork|photo|foto|capa|(?:en )?portada)"
    r"(?: ?[:：]|(?<=(?:^|[.!?(] ?)cover) ?- )"
)
_BRACKETED_CREDIT = regex.compile(rf"\( ?{_LABEL}(?:[^()]|\([^()]*\))*\)", regex.I)
# A credit ends with its sentence. A full stop after an initial or a title ("B.B. King", "Dr. Dre")
# ends nothing, and nor does one before a single last word ("Fred. Again").
_SENTENCE_END = r"(?<!\b(?:\p{L}|dr|mr|mrs|ms|st|jr|feat|ft|vs))\. (?=(?-i:\p{Lu})\S* \S)"
_CREDIT = regex.compile(rf"(?:[/|;,–—-] )?(?<!\p{{Latin}}){_LABEL}.*?(?:{_SENTENCE_END}|$)", regex.I)


def _tidy(text: str) -> str:
    return " ".join(regex.sub(r"\p{Cc}", " ", text).split())


def clean_title(raw: str | None) -> str | None:
    """Entities decoded, links reduced to their text, white space collapsed. None if nothing is left."""
    text = raw or ""
    for _ in range(2):  # some descriptions were escaped twice
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _BREAK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    text = _BARE_LINK.sub("", _MARKDOWN_LINK.sub(r"\1", text))
    return _tidy(unicodedata.normalize("NFC", text)) or None


def clean_description(raw: str | None) -> str | None:
    """As a title, and without "Cover: …" credits, which describe the picture and not the music."""
    return _tidy(_CREDIT.sub(" ", _BRACKETED_CREDIT.sub(" ", clean_title(raw) or ""))) or None
