"""The settings of the audio and tag encoders."""

from typing import Annotated, Literal

from pydantic import Field

from linernotes.settings.section import Options, plugin_or

IMPORTED = "imported:"
NO_VECTORS = f"{IMPORTED}none"
VGGISH_HANDLE = "https://www.kaggle.com/models/google/vggish/TensorFlow2/vggish/1"


class AudioOptions(Options):
    """How audio becomes vectors."""

    encoder: Annotated[str, plugin_or("msd-vgg", "msd-vgg-bf16", "vggish", imported=True)] = "msd-vgg"
    """msd-vgg is the paper's network, and msd-vgg-bf16 the same with quicker 16-bit products.
    vggish needs the extra of that name. imported:NAME uses imported vectors, and imported:none none.
    package.module:Name is your own class.
    After a change, a run embeds what the new encoder lacks, and the old vectors stay."""
    descriptors: list[Annotated[str, plugin_or()]] = []  # noqa: RUF012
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

    encoder: Annotated[str, plugin_or("music-w2v", "minilm", imported=True)] = "music-w2v"
    """music-w2v is the paper's, and knows 844 words. minilm knows any word.
    imported:NAME uses imported vectors, and imported:none none. package.module:Name is your own."""
    vectors: str = ""
    """A path or URL of music-w2v's discogs_tags_embeddings.npy.
    If empty, $LINERNOTES_MUSIC_W2V, or else the authors' repository."""
    from_audio: bool = False
    """Also give the model the audio network's own tags, for tracks that Discogs lacks."""
