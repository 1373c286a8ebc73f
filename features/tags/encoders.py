"""What a tag encoder is, and which one the settings choose."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Protocol

import numpy as np

from linernotes.features.tags.minilm import MiniLm
from linernotes.features.tags.music_w2v import URL, MusicW2v
from linernotes.features.vectors.imported import PREFIX, ImportedTags, encoder_choice
from linernotes.settings.section import Options
from linernotes.warehouse.layout import user_path


class TagEncoder(Protocol):
    name: str
    version: str
    dimensions: int

    def embed(self, words: Sequence[str]) -> list[np.ndarray | None]:
        """A vector for each word, or None for one that the encoder does not know."""


class TagOptions(Options):
    """How tag words become vectors."""

    encoder: Annotated[str, encoder_choice("music-w2v", "minilm")] = "music-w2v"
    """music-w2v is the paper's, and knows 844 words. minilm knows any word.
    imported:NAME uses imported vectors."""
    vectors: str = ""
    """A path or URL of music-w2v's discogs_tags_embeddings.npy.
    If empty, $LINERNOTES_MUSIC_W2V, or else the authors' repository."""
    from_audio: bool = False
    """Also give the model the audio network's own tags, for tracks that Discogs lacks."""

    def build(self, home: Path) -> TagEncoder:
        if self.encoder.startswith(PREFIX):
            return ImportedTags(self.encoder)
        if self.encoder == "minilm":
            return MiniLm()
        location = self.vectors or os.environ.get("LINERNOTES_MUSIC_W2V") or URL
        if location.startswith(("https://", "http://")):
            return MusicW2v(location)
        return MusicW2v((home if self.vectors else Path.cwd()) / user_path(location))
