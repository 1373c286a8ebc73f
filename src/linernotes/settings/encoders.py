"""The settings of the audio and tag encoders."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from linernotes.runtime.plugins import is_plugin
from linernotes.settings.section import Options

IMPORTED = "imported:"
NO_VECTORS = f"{IMPORTED}none"
VGGISH_HANDLE = "https://www.kaggle.com/models/google/vggish/TensorFlow2/vggish/1"


def is_imported_name(name: str) -> bool:
    return bool(re.fullmatch(rf"{IMPORTED}[\w.-]+", name))


def _encoder_choice(*built_in: str) -> AfterValidator:
    def check(name: str) -> str:
        if name.lower() in built_in:
            return name.lower()
        if not (is_imported_name(name) or is_plugin(name)):
            raise ValueError(f"should be {', '.join(built_in)}, {IMPORTED}NAME or package.module:Name")
        return name

    return AfterValidator(check)


def _descriptor_name(name: str) -> str:
    if not is_plugin(name):
        raise ValueError("should be package.module:name")
    return name


class AudioOptions(Options):
    """How audio becomes vectors."""

    encoder: Annotated[str, _encoder_choice("msd-vgg", "msd-vgg-bf16", "vggish")] = "msd-vgg"
    """msd-vgg is the paper's network, and msd-vgg-bf16 the same with quicker 16-bit products.
    vggish needs the extra of that name. imported:NAME uses imported vectors, and imported:none none.
    package.module:Name is your own class.
    After a change, a run embeds what the new encoder lacks, and the old vectors stay."""
    descriptors: list[Annotated[str, AfterValidator(_descriptor_name)]] = []  # noqa: RUF012
    """Your own functions, each as package.module:name, whose numbers about a clip go to track_values."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where msd-vgg runs. Decoding always takes the CPU."""
    ray_address: str = ""
    """A Ray cluster that embeds a run's audio: auto, or HOST:PORT. It needs the extra `ray`."""
    weights: str = ""
    """The path of musicnn-0.1.0-py3-none-any.whl. If empty, pip downloads it to your cache folder."""
    vggish_model: str = VGGISH_HANDLE
    """A TensorFlow Hub handle, or the folder of a SavedModel."""
    workers: int = Field(default=0, ge=0, le=1024)
    """Clips embedded at once. 0 means one per core."""
    keep_audio: bool = False
    """Keep downloaded previews in the home's audio folder. Deezer's guidelines forbid this."""


class TagOptions(Options):
    """How tag words become vectors."""

    encoder: Annotated[str, _encoder_choice("music-w2v", "minilm")] = "music-w2v"
    """music-w2v is the paper's, and knows 844 words. minilm knows any word.
    imported:NAME uses imported vectors, and imported:none none. package.module:Name is your own."""
    vectors: str = ""
    """A path or URL of music-w2v's discogs_tags_embeddings.npy.
    If empty, $LINERNOTES_MUSIC_W2V, or else the authors' repository."""
    from_audio: bool = False
    """Also give the model the audio network's own tags, for tracks that Discogs lacks."""
