"""The audit's settings."""

from typing import Literal

from pydantic import Field

from linernotes.settings.section import Options


class AuditOptions(Options):
    """How much captions depend on who wrote them."""

    playlists_by: Literal["editor", "service", "off"] = "editor"
    """Who counts as a playlist's author in a run. It takes two, each with five descriptions."""
    text_model: str = Field(default="google-bert/bert-base-uncased", min_length=1)
    """A BERT-like model on Hugging Face, or an absolute path. This one is a download of 440 MB, so a run
    audits only once you have set this or used `linernotes audit`."""
    keywords: str = ""
    """A CSV with the columns keyword and category. If empty, our model-labelled list."""
    seeds: int = Field(default=5, ge=1, le=100)
    """Splits on which the forest is grown. The dual encoders take the first three."""
    warn_above_gap: float = Field(default=0.3, ge=0, le=1)
    """The check warns if F1 rises this much more above chance from the text than from the music."""
