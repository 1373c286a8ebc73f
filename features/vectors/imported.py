"""Vectors that were computed elsewhere. They count as an encoder, but one that can embed nothing new."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from pydantic import AfterValidator

from linernotes.errors import LinernotesError

PREFIX = "imported:"


def is_imported_name(name: str) -> bool:
    return bool(re.fullmatch(rf"{PREFIX}[\w.-]+", name))


def encoder_choice(*built_in: str) -> AfterValidator:
    def check(name: str) -> str:
        if name.lower() in built_in:
            return name.lower()
        if not is_imported_name(name):
            raise ValueError(f"should be {', '.join(built_in)} or {PREFIX}NAME")
        return name

    return AfterValidator(check)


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
