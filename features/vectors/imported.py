"""Vectors that were computed elsewhere. They count as an encoder, but one that can embed nothing new."""

from typing import NoReturn

from linernotes.errors import LinernotesError


class Imported:
    dimensions = 0
    can_embed = False

    def __init__(self, name: str) -> None:
        self.name = self.version = name

    def load(self) -> NoReturn:
        raise LinernotesError(f"The encoder {self.name} is a set of imported vectors, and cannot embed audio")

    def embed(self, given: object) -> NoReturn:
        self.load()
