"""A playlist's profile: the facts from which it is captioned, and against which any caption is checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

KINDS_OF_FACT = ("genres", "decades", "origins", "artists", "themes", "feel", "occasions")
# The more tracks a sample has, the smaller a part of the playlist it may be.
_FAIR_SAMPLES = ((1, 0.5), (6, 0.15), (10, 0.06))


@dataclass(frozen=True)
class Fact:
    name: str
    share: float
    """Of the tracks for which this kind of fact is known, from 0 to 1."""
    tracks: int
    """The number of tracks that bear it out."""
    known: int
    """The number of tracks for which this kind of fact is known."""
    basis: str
    """What it was read from: tags, years, credits, titles, values or audio."""


@dataclass(frozen=True)
class Profile:
    """The facts about a playlist's music.

    Each list has its strongest fact first. A track that a playlist repeats counts once.
    """

    n_tracks: int = 0
    genres: list[Fact] = field(default_factory=list)
    decades: list[Fact] = field(default_factory=list)
    origins: list[Fact] = field(default_factory=list)
    artists: list[Fact] = field(default_factory=list)
    themes: list[Fact] = field(default_factory=list)
    feel: list[Fact] = field(default_factory=list)
    occasions: list[Fact] = field(default_factory=list)
    lead_genres: list[str] = field(default_factory=list)
    """The one genre, or the two, that describe it best. Empty if none does."""
    lead_artists: list[str] = field(default_factory=list)
    """The main artists to name first."""
    tempo: float | None = None
    sample_artists: list[str] = field(default_factory=list)
    sample_titles: list[str] = field(default_factory=list)
    """Of some tracks from all through the playlist, in step with `sample_artists`."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Profile":
        """Reads a row of `playlist_profiles`."""
        given: dict[str, Any] = {each.name: row[each.name] for each in fields(cls)}
        given |= {kind: [Fact(**fact) for fact in row[kind]] for kind in KINDS_OF_FACT}
        return cls(**given)

    def to_row(self) -> dict[str, Any]:
        return vars(self) | {kind: [vars(fact) for fact in getattr(self, kind)] for kind in KINDS_OF_FACT}

    def fact(self, kind: str, name: str) -> Fact | None:
        return next((fact for fact in getattr(self, kind) if fact.name == name), None)

    def share(self, kind: str, name: str) -> float:
        return fact.share if (fact := self.fact(kind, name)) else 0.0

    def known(self, kind: str) -> int:
        """The number of tracks for which this kind of fact is known."""
        return max((fact.known for fact in getattr(self, kind)), default=0)

    def rests_on_enough(self, known: int) -> bool:
        """Whether that many tracks can speak for the playlist: most of a short one, or a fair sample."""
        return any(known >= max(fewest, share * self.n_tracks) for fewest, share in _FAIR_SAMPLES)
