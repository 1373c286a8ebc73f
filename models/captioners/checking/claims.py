"""What a caption claims, and the three things that the tracks can say to that."""

from dataclasses import dataclass
from enum import Enum


class Support(Enum):
    SUPPORTED = "supported"
    UNVERIFIED = "unverified"
    """The profile neither bears it out nor rules it out."""
    RULED_OUT = "ruled out"


@dataclass(frozen=True)
class Claim:
    kind: str
    """artist, song, sound, genre, decade, origin, theme, feel, occasion, or else outside."""
    name: str
    support: Support = Support.UNVERIFIED
    reason: str = "the tracks cannot show this"
    sureness: float | None = None
    """From 0 to 1: for how much of the playlist it surely holds, with the claims of its kind beside it.

    For a claim that is ruled out, how surely. None if it says nothing of the whole.
    """
    is_denied: bool = False
    """Whether the text says that it is not so, as in "no jazz"."""
    part: str = ""
    start: int = 0
    end: int = 0
