"""An audit's finding, in plain words."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

_CLEARLY_ABOVE_CHANCE = 0.15


@dataclass(frozen=True)
class Naming:
    """How well the forest names authors.

    Text and music may cover different authors, so each has its own chance.
    """

    space: str
    f1: float
    chance: float

    @property
    def lift(self) -> float:
        return self.f1 - self.chance

    def __str__(self) -> str:
        return f"from the {self.space} with an F1 of {self.f1:.2f} (guessing gives {self.chance:.2f})"


@dataclass(frozen=True)
class Finding:
    text: Naming
    music: Naming | None
    warn_above_gap: float

    @property
    def gives_away_author(self) -> bool:
        """Whether the text reveals the author far more than the music does."""
        return self.music is not None and self.text.lift - max(self.music.lift, 0) > self.warn_above_gap

    def __str__(self) -> str:
        verdict = "The captions show who wrote them"
        if self.gives_away_author:
            verdict = "The captions give away their author far more than the music does"
        elif self.text.lift < _CLEARLY_ABOVE_CHANCE:
            verdict = "The captions say little of who wrote them"
        elif self.music and self.music.lift > self.text.lift / 2:
            verdict += ", but so does the music"
        rest = f", and {self.music}" if self.music else ". Without audio, style cannot be told from music"
        return f"{verdict}. A forest names the author {self.text}{rest}."


def read_finding(db: DuckDBPyConnection, audit: str, warn_above_gap: float) -> Finding | None:
    query = "SELECT measure, value FROM audit_results WHERE audit = ? AND annotator IS NULL"
    overall = dict(db.execute(query, [audit]).fetchall())
    text, audio, tags = (
        Naming(space, overall[f"f1_{space}"], overall[f"chance_f1_{space}"])
        if f"f1_{space}" in overall
        else None
        for space in ("text", "audio", "tags")
    )
    return Finding(text, audio or tags, warn_above_gap) if text else None
