"""An audit's finding, in plain words."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

_CLEARLY_ABOVE_CHANCE = 0.15


@dataclass(frozen=True)
class Finding:
    from_text: float
    chance: float
    from_music: float | None
    basis: str | None
    gives_away_author: bool
    """Whether the text does so far more than the music does."""

    def __str__(self) -> str:
        text = f"A forest names the author from the text with an F1 of {self.from_text:.2f}"
        chance = f"guessing gives {self.chance:.2f}"
        plain = self.from_text - self.chance < _CLEARLY_ABOVE_CHANCE
        verdict = "The captions say little of who wrote them" if plain else "The captions show who wrote them"
        if self.from_music is None:
            return f"{verdict}. {text}; {chance}. Without audio, their style cannot be told from their music."
        if self.gives_away_author:
            verdict = "The captions give away their author far more than the music does"
        elif not plain:
            verdict += ", but the music goes much of the way to explain it"
        return f"{verdict}. {text}, and from the {self.basis} with {self.from_music:.2f}; {chance}."


def read_finding(db: DuckDBPyConnection, audit: str, warn_above_gap: float) -> Finding | None:
    query = "SELECT measure, value FROM audit_results WHERE audit = ? AND annotator IS NULL"
    overall = dict(db.execute(query, [audit]).fetchall())
    if "f1_text" not in overall:
        return None
    basis = next((name for name in ("audio", "tags") if f"f1_{name}" in overall), None)
    text, music = overall["f1_text"], overall.get(f"f1_{basis}")
    return Finding(
        text, overall["chance_f1_text"], music, basis, music is not None and text - music > warn_above_gap
    )
