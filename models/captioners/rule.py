"""The baseline that any model must beat: "This Is X", or else "The best {top tag} songs"."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import regex

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.interface import CaptionModel, Recipe
from linernotes.settings.models import ModelOptions

_SHARE_OF_ONE_ARTIST = 0.5
_YEAR_OR_DECADE = regex.compile(r"\d{4}s?")


def rule_caption(playlist: PlaylistInputs) -> Caption:
    if playlist.artists is not None and playlist.artists[0, 0] >= _SHARE_OF_ONE_ARTIST:
        return Caption(
            f"This Is {playlist.ranked_artists[0]}", f"The best {playlist.ranked_artists[0]} songs"
        )
    tag = next((tag for tag in playlist.tag_counts if not _YEAR_OR_DECADE.fullmatch(tag)), None)
    return Caption(tag.title(), f"The best {tag} songs") if tag else Caption("Mix", "The best songs")


class Rule(CaptionModel):
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        return cls(Recipe(options=options, encoders=encoders, modalities=["profile"], dimensions={}))

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        return cls(recipe)

    def save_parts(self, folder: Path) -> None:
        """Saves nothing, since the rule learns nothing."""

    def write(self, playlists: Sequence[PlaylistInputs], count: int) -> list[list[Caption]]:
        return [[rule_caption(playlist)] for playlist in playlists]
