"""Opens, decodes and embeds many clips on every core, holding only a few at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Semaphore
from typing import BinaryIO

import numpy as np
from threadpoolctl import threadpool_limits

from features.audio.decoding import AUDIO_SUFFIXES, UnusableAudio, decode
from features.audio.encoders import AudioEncoder
from features.progress import progress
from features.streams import map_in_threads


@dataclass(frozen=True)
class Clip:
    key: str
    open: Callable[[], BinaryIO]
    """May raise `UnusableAudio`."""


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


def audio_files(folder: Path) -> list[Path]:
    """At any depth, by name. Hidden files, such as the `._` ones that macOS leaves, are not audio."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(path for path in found if path.is_file() and not path.name.startswith("."))


def embed_clips(
    clips: Sequence[Clip], encoder: AudioEncoder, workers: int = 0, downloads: int = 0
) -> Iterator[Outcome]:
    """An outcome for each clip, in order. The decoder and the network release the GIL.

    `downloads` more clips may be opening, which for a preview is waiting on the network.
    """
    if not clips:
        return
    encoder.load()
    workers = workers or _usable_cores()
    embed = partial(_embed_clip, encoder=encoder, cores=Semaphore(workers))
    with threadpool_limits(1, user_api="blas"), progress("Embedding audio", len(clips), "clips") as bar:
        for outcome in map_in_threads(embed, clips, workers + downloads):
            yield outcome
            bar.update()


def _embed_clip(clip: Clip, encoder: AudioEncoder, cores: Semaphore) -> Outcome:
    try:
        with clip.open() as file, cores, np.errstate(over="ignore", invalid="ignore"):
            embedding = encoder.embed(decode(file))
        if not np.isfinite(embedding.vector).all():
            raise UnusableAudio("undecodable", "its samples are far outside the range of sound")
    except UnusableAudio as error:
        return Outcome(clip.key, error.status, str(error))
    return Outcome(clip.key, "ok", None, embedding.vector, embedding.tag_probabilities)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
