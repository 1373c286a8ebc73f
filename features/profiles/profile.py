"""A playlist's profile: the facts from which it is captioned, and against which any caption is checked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from linernotes.features.profiles.vocabulary import vocabulary

KINDS_OF_FACT = ("genres", "strands", "decades", "origins", "artists", "themes", "feel", "occasions")
SHARE_OF_MOST = 0.55
# What a track's fact is worth as evidence, by its basis. An artist's note says less of a track than its year.
_TRUST = {"notes": 0.6, "audio": 0.4}
_DEVIATIONS = 1.3


@dataclass  # not frozen: a playlist has dozens, and a frozen one takes four times as long to make
class Fact:
    name: str
    share: float
    """Of the tracks for which this kind of fact is known, from 0 to 1."""
    tracks: int
    """The number of tracks that bear it out."""
    known: int
    """The number of tracks for which this kind of fact is known."""
    basis: str
    """What it was read from: tags, notes (on the artists), years, credits, titles, values or audio."""


@dataclass(frozen=True)
class Profile:
    """The facts about a playlist's music.

    Each list has its strongest fact first. A track that a playlist repeats counts once.
    """

    n_tracks: int = 0
    genres: list[Fact] = field(default_factory=list)
    strands: list[Fact] = field(default_factory=list)
    """Up to four genres among which the tracks divide. Their shares add up."""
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
    lead_sounds: list[str] = field(default_factory=list)
    """For each of them, the notes' phrase for their sound, or an empty text."""
    lead_traits: list[str] = field(default_factory=list)
    """For each of them, their genres, decades, origin and feels, parted by semicolons."""
    tempo: float | None = None
    tempo_tracks: int = 0
    sample_artists: list[str] = field(default_factory=list)
    sample_titles: list[str] = field(default_factory=list)
    """Of some tracks from all through the playlist, in step with `sample_artists`."""
    track_titles: list[str] = field(default_factory=list)

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Profile":
        """Reads a row of `playlist_profiles`."""
        given = {each.name: row[each.name] for each in fields(cls) if row[each.name] is not None}
        given |= {kind: [Fact(**fact) for fact in row[kind] or ()] for kind in KINDS_OF_FACT}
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

    def bounds(self, fact: Fact | None) -> tuple[float, float]:
        """The least and the greatest share of all the tracks for which a fact is likely to hold.

        This is the one rule by which every kind of fact is judged. It is Wilson's interval, and narrows as
        the tracks that are known come to be the whole playlist.
        """
        if not (fact and fact.known):
            return 0.0, 1.0
        unseen = 1.1 - min(fact.known / self.n_tracks, 1)
        spread, share = _DEVIATIONS**2 * unseen / (_TRUST.get(fact.basis, 1) * fact.known), min(fact.share, 1)
        middle, half = share + spread / 2, math.sqrt(spread * share * (1 - share) + spread**2 / 4)
        return max(middle - half, 0) / (1 + spread), (middle + half) / (1 + spread)

    def least(self, fact: Fact | None) -> float:
        """The share for which a fact surely holds. A title counts twice for a theme that few titles name."""
        theme = vocabulary().themes.get(fact.name) if fact and fact.basis == "titles" else None
        return min(self.bounds(fact)[0] * (2 if theme and not theme.is_always_named else 1), 1)

    def holds(self, fact: Fact | None) -> bool:
        """Whether a fact surely holds for most tracks."""
        return self.least(fact) >= SHARE_OF_MOST

    def rests_on_enough(self, known: int) -> bool:
        """Whether that many tracks could show that something holds for most."""
        return self.holds(Fact("", 0.9, known, known, "tags"))

    @staticmethod
    def together(facts: Sequence[Fact]) -> Fact | None:
        """One fact for the tracks that have any of these, which are of one kind and count a track once."""
        if not facts:
            return None
        share, tracks = min(sum(each.share for each in facts), 1), sum(each.tracks for each in facts)
        known = max(each.known for each in facts)
        return Fact(
            " or ".join(each.name for each in facts), share, min(tracks, known), known, facts[0].basis
        )
