"""The house's rules for captions."""

from typing import Annotated

from pydantic import Field, StringConstraints

from linernotes.settings.section import Options

ENGLISH = "en"
LANGUAGE_CODE = r"^[a-z]{2,3}(-[a-z0-9]{2,8})?$"


class CaptionOptions(Options):
    """What every writer keeps to. An editor has the last word."""

    max_title_characters: int = Field(default=0, ge=0)
    """0 is no limit."""
    max_description_characters: int = Field(default=0, ge=0)
    """0 is no limit."""
    banned_words: tuple[str, ...] = ()
    """Words or phrases that no caption may have, in any letter case."""
    unnamed_artists: tuple[str, ...] = ()
    """Artists who are never named in a caption."""
    guide: str = Field(default="", max_length=8000)
    """The house's style guide, for a language model. It may have several lines."""
    languages: tuple[
        Annotated[str, StringConstraints(to_lower=True, pattern=f"(?i){LANGUAGE_CODE}")], ...
    ] = Field(default=(ENGLISH,), min_length=1)
    """Codes such as fr or pt-br. Suggestions are in the first. Any but en needs a language model."""
