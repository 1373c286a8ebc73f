"""The wordings in `wordings/`, each with the facts that it needs. `wordings/README.txt` has the format."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

import regex

SLOT = regex.compile(r"\{([\w']+)\}")
ANY = "any"


@dataclass(frozen=True)
class Needs:
    facts: tuple[tuple[str, ...], ...] = ()
    """For each, one of the names must hold for the whole playlist, or they must between them."""
    mix: tuple[str, ...] = ()
    """Genres that each have a part of the playlist, and most of it between them."""

    @classmethod
    def parse(cls, heading: str) -> "Needs":
        parts = [part.strip() for part in heading.split(" + ") if part.strip() != ANY]
        mix = [name for part in parts if part.startswith("mix of ") for name in part[7:].split(", ")]
        return cls(
            tuple(tuple(part.split(" / ")) for part in parts if not part.startswith("mix of ")), tuple(mix)
        )


@dataclass(frozen=True)
class Wording:
    part: str
    """title or description."""
    text: str
    needs: Needs = Needs()

    @cached_property
    def slots(self) -> frozenset[str]:
        return frozenset(SLOT.findall(self.text))

    @cached_property
    def frame(self) -> str:
        """Its longest stretch without a slot, by which it is known once it is filled."""
        return max(SLOT.split(self.text)[::2], key=len)


@dataclass
class Wordings:
    by_needs: dict[Needs, list[Wording]] = field(default_factory=lambda: defaultdict(list))
    phrases: dict[str, list[str]] = field(default_factory=dict)
    """How a fact is said, if not by its name: "electronic music", "for the gym"."""


@cache
def wordings() -> Wordings:
    found = Wordings()
    for file in sorted((files(__package__) / "wordings").iterdir(), key=str):
        heading, own = "", list[Wording]()
        for line in file.read_text(encoding="utf-8").splitlines() if file.name != "README.txt" else ():
            if line.startswith("["):
                heading, needs = line[1:-1], Needs.parse(line[1:-1])
                own = found.by_needs[needs]
            elif line.startswith(("T ", "D ")):
                own.append(Wording("title" if line[0] == "T" else "description", line[2:], needs))
            elif line.startswith("P "):
                found.phrases[heading] = line[2:].split(", ")
    return found


@cache
def _frames() -> list[str]:
    every = (each for group in wordings().by_needs.values() for each in group if each.part == "description")
    return sorted({each.frame for each in every}, key=lambda frame: (-len(frame), frame))


def frame_of(description: str) -> str | None:
    """The frame of the wording from which a description was made, if it was."""
    return next((frame for frame in _frames() if frame in description), None)
