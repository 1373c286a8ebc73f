"""What a tag encoder is, and which one the settings choose."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from linernotes.features.tags.minilm import MiniLm
from linernotes.features.tags.music_w2v import URL, MusicW2v
from linernotes.features.tags.plugin import PluginTags
from linernotes.features.vectors.imported import Imported
from linernotes.runtime.paths import user_path
from linernotes.runtime.plugins import is_plugin
from linernotes.settings.encoders import IMPORTED, TagOptions


class TagEncoder(Protocol):
    name: str
    version: str
    dimensions: int

    def embed(self, words: Sequence[str]) -> dict[str, np.ndarray | None]:
        """Each word's vector, or None if the encoder does not know it. One left out is asked again."""


def tag_encoder(options: TagOptions, home: Path) -> TagEncoder:
    if options.encoder.startswith(IMPORTED):
        return Imported(options.encoder)
    if is_plugin(options.encoder):
        return PluginTags(options.encoder)
    if options.encoder == "minilm":
        return MiniLm()
    location = options.vectors or os.environ.get("LINERNOTES_MUSIC_W2V") or URL
    if location.startswith(("https://", "http://")):
        return MusicW2v(location)
    return MusicW2v((home if options.vectors else Path.cwd()) / user_path(location))
