"""Opens, decodes and embeds many clips on every core, holding only a few at a time."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mode
from threading import Semaphore
from typing import BinaryIO

from threadpoolctl import threadpool_limits

from linernotes.errors import LinernotesError
from linernotes.features.audio.analysis import Outcome, analyse
from linernotes.features.audio.cluster import RayEmbedder
from linernotes.features.audio.decoding import AUDIO_SUFFIXES, UnusableAudio
from linernotes.features.audio.descriptors import Descriptor
from linernotes.features.audio.interface import AudioEncoder
from linernotes.features.audio.plugin_encoder import ENCODER_FAILED, PluginEncoder
from linernotes.runtime.causes import one_line
from linernotes.runtime.hardware import usable_cores
from linernotes.runtime.progress import progress
from linernotes.runtime.threads import map_in_threads
from linernotes.warehouse.storage import Storage

_S3_BLOCK_BYTES = 2**20
_VECTORS_THAT_SHOW_THE_LENGTH = 15


@dataclass(frozen=True)
class Clip:
    key: str
    open: Callable[[], BinaryIO]
    """May raise `UnusableAudio`."""
    is_remote: bool = False
    """Whether any machine can open it, so that `open` can be sent to a Ray worker."""


def file_clip(key: str, path: Path) -> Clip:
    def open_file() -> BinaryIO:
        try:
            if not path.is_file():  # a pipe or a device would block
                raise UnusableAudio("retry", f"there is no file {path}")
            return path.open("rb")
        except OSError as error:
            raise UnusableAudio("retry", f"cannot read {path}: {error.strerror}") from error

    return Clip(key, open_file)


def s3_clip(key: str, url: str, storage: Storage) -> Clip:
    return Clip(key, partial(_open_on_s3, url, storage), is_remote=True)


def _open_on_s3(url: str, storage: Storage) -> BinaryIO:
    """Opens an object on S3 so that only the ranges that the decoder reads are fetched."""
    try:
        return io.BufferedReader(storage.open_on_s3(url), _S3_BLOCK_BYTES)
    except (OSError, LinernotesError, ValueError) as error:
        cause = "there is no such object" if isinstance(error, FileNotFoundError) else one_line(error)[:200]
        raise UnusableAudio("retry", f"cannot read {url}: {cause}") from error


def audio_files(folder: Path) -> list[Path]:
    """The folder's audio files at any depth, sorted, without the `._` files that macOS leaves."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(path for path in found if path.is_file() and not path.name.startswith("._"))


def embed_clips(
    clips: Sequence[Clip],
    encoder: AudioEncoder | None,
    workers: int = 0,
    downloads: int = 0,
    ray_address: str = "",
    descriptors: Sequence[Descriptor] = (),
) -> Iterator[Outcome]:
    """Embeds and describes the clips in threads, and yields their outcomes in order.

    `downloads` more clips may wait on the network meanwhile. Without an encoder, the clips are only
    described.
    """
    if not clips:
        return
    if encoder:
        encoder.load()
    work: Callable[[str, BinaryIO], Outcome]
    if ray_address:
        work = RayEmbedder(ray_address, encoder, descriptors)
        workers = workers or work.slots
    else:
        work, workers = partial(analyse, encoder, descriptors), workers or usable_cores()
    embed = partial(_embed_clip, work=work, cores=Semaphore(workers))
    doing = "Embedding audio" if encoder else "Describing audio"
    with threadpool_limits(1, user_api="blas"), progress(doing, len(clips), "clips") as bar:
        outcomes = map_in_threads(embed, clips, workers + downloads)
        for outcome in _of_one_length(outcomes, encoder) if isinstance(encoder, PluginEncoder) else outcomes:
            yield outcome
            bar.update()


def _embed_clip(clip: Clip, work: Callable[[str, BinaryIO], Outcome], cores: Semaphore) -> Outcome:
    try:
        if clip.is_remote and isinstance(work, RayEmbedder):
            with cores:
                return work.embed_remote(clip.key, clip.open)
        with clip.open() as file, cores:
            return work(clip.key, file)
    except UnusableAudio as error:
        return Outcome(clip.key, error.status, str(error))


def _of_one_length(outcomes: Iterator[Outcome], encoder: PluginEncoder) -> Iterator[Outcome]:
    """Turns each vector of the wrong length into a failure.

    If the encoder states no length, the commonest among the first vectors is taken.
    """
    first, lengths = [], list[int]()
    while not encoder.dimensions and len(lengths) < _VECTORS_THAT_SHOW_THE_LENGTH:
        if (outcome := next(outcomes, None)) is None:
            break
        first.append(outcome)
        if outcome.embedding is not None:
            lengths.append(len(outcome.embedding))
    if lengths:
        encoder.dimensions = mode(lengths)
    for each in chain(first, outcomes):
        if each.embedding is None or len(each.embedding) == encoder.dimensions:
            yield each
        else:
            fault = f"{encoder.name} returned {len(each.embedding)} numbers, not {encoder.dimensions}"
            yield Outcome(each.key, ENCODER_FAILED, fault)
