"""Opens, decodes and embeds many clips on every core, holding only a few at a time."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Semaphore
from typing import BinaryIO

import numpy as np
from threadpoolctl import threadpool_limits

from linernotes.errors import LinernotesError
from linernotes.features.audio.cluster import RayEmbedder
from linernotes.features.audio.decoding import AUDIO_SUFFIXES, UnusableAudio, decode
from linernotes.features.audio.interface import AudioEncoder, Embedding, embed_waveform
from linernotes.runtime.causes import one_line
from linernotes.runtime.hardware import usable_cores
from linernotes.runtime.progress import progress
from linernotes.runtime.threads import map_in_threads
from linernotes.warehouse.storage import Storage

_S3_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Clip:
    key: str
    open: Callable[[], BinaryIO]
    """May raise `UnusableAudio`."""
    is_remote: bool = False
    """Whether any machine can open it, so that `open` can be sent to a Ray worker."""


@dataclass(frozen=True)
class Outcome:
    key: str
    status: str
    detail: str | None = None
    embedding: np.ndarray | None = None
    tag_probabilities: np.ndarray | None = None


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
    """Only the ranges that the decoder reads are fetched."""
    try:
        return io.BufferedReader(storage.open_on_s3(url), _S3_BLOCK_BYTES)
    except (OSError, LinernotesError, ValueError) as error:
        cause = "there is no such object" if isinstance(error, FileNotFoundError) else one_line(error)[:200]
        raise UnusableAudio("retry", f"cannot read {url}: {cause}") from error


def audio_files(folder: Path) -> list[Path]:
    """At any depth, by name. The `._` files that macOS leaves are not audio."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(path for path in found if path.is_file() and not path.name.startswith("._"))


def embed_clips(
    clips: Sequence[Clip], encoder: AudioEncoder, workers: int = 0, downloads: int = 0, ray_address: str = ""
) -> Iterator[Outcome]:
    """An outcome for each clip, in order. The decoder and the network release the GIL.

    `downloads` more clips may be opening, which for a preview is waiting on the network.
    """
    if not clips:
        return
    encoder.load()
    work: Callable[[BinaryIO], Embedding]
    if ray_address:
        work = RayEmbedder(ray_address, encoder)
        workers = workers or work.slots
    else:
        work, workers = partial(_embed_here, encoder), workers or usable_cores()
    embed = partial(_embed_clip, work=work, cores=Semaphore(workers))
    with threadpool_limits(1, user_api="blas"), progress("Embedding audio", len(clips), "clips") as bar:
        for outcome in map_in_threads(embed, clips, workers + downloads):
            yield outcome
            bar.update()


def _embed_here(encoder: AudioEncoder, file: BinaryIO) -> Embedding:
    return embed_waveform(encoder, decode(file))


def _embed_clip(clip: Clip, work: Callable[[BinaryIO], Embedding], cores: Semaphore) -> Outcome:
    try:
        if clip.is_remote and isinstance(work, RayEmbedder):
            with cores:
                embedding = work.embed_remote(clip.open)
        else:
            with clip.open() as file, cores:
                embedding = work(file)
    except UnusableAudio as error:
        return Outcome(clip.key, error.status, str(error))
    return Outcome(clip.key, "ok", None, embedding.vector, embedding.tag_probabilities)
