"""Vectors that were computed elsewhere. They count as an encoder, but one that can embed nothing new."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from linernotes.errors import LinernotesError


@dataclass
class Imported:
    name: str
    dimensions: int = 0
    can_embed: bool = False

    def __post_init__(self) -> None:
        self.version = self.name


class ImportedAudio(Imported):
    def load(self) -> NoReturn:
        raise LinernotesError(
            f"The audio encoder {self.name} is a set of imported vectors, and cannot embed audio"
        )

    def embed(self, waveform: np.ndarray) -> NoReturn:
        self.load()


class ImportedTags(Imported):
    def embed(self, words: Sequence[str]) -> list[np.ndarray | None]:
        return [None] * len(words)
