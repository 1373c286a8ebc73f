"""Decodes and embeds clips on a Ray cluster. Previews are fetched here, under the quota."""

import io
import logging
import os
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
from threadpoolctl import threadpool_limits

from linernotes.errors import LinernotesError, missing_extra
from linernotes.features.audio.decoding import UnusableAudio, decode
from linernotes.features.audio.interface import AudioEncoder, Embedding, embed_waveform

_LARGEST_FILE_SENT = 8 * 2**20
_TRIES = 5
_loaded: dict[str, AudioEncoder] = {}  # in each worker process

Sent = bytes | np.ndarray | Callable[[], BinaryIO]
"""A file's bytes, its waveform, or a way for the worker to open it."""


class RayEmbedder:
    def __init__(self, address: str, encoder: AudioEncoder) -> None:
        """`encoder` is loaded, and takes its weights along."""
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError as error:
            raise missing_extra("`ray_address` under [audio]", "ray") from error
        try:
            if not ray.is_initialized():
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError) as error:
            raise LinernotesError(f"Cannot reach the Ray cluster at {address}: {error}") from error
        # One at work on each core, and one on its way there.
        self.slots = 2 * max(1, int(ray.cluster_resources().get("CPU", 1)))
        # In a list, a reference is not fetched for each task.
        self._encoder = encoder.version, [ray.put(encoder)]
        self._task: Any = ray.remote(max_retries=_TRIES, scheduling_strategy="SPREAD")(_embed_on_worker)

    def __call__(self, file: BinaryIO) -> Embedding:
        content = file.read(_LARGEST_FILE_SENT + 1)
        file.seek(0)
        return self.embed_remote(content if len(content) <= _LARGEST_FILE_SENT else decode(file))

    def embed_remote(self, clip: Sent) -> Embedding:
        """Ray runs a task again if its node dies, and gives one result however often it ran."""
        import ray

        try:
            result = ray.get(self._task.remote(*self._encoder, clip))
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise LinernotesError(
                f"Embedding on Ray failed. Run again to go on from here: {cause}"
            ) from error
        if not isinstance(result, Embedding):
            raise UnusableAudio(*result)
        return result


def _embed_on_worker(version: str, encoder: list[Any], clip: Sent) -> Embedding | tuple[str, str]:
    import ray

    if version not in _loaded:
        _loaded[version] = ray.get(encoder[0])
        threadpool_limits(1, user_api="blas")
    try:
        if isinstance(clip, np.ndarray):
            return embed_waveform(_loaded[version], clip)
        with io.BytesIO(clip) if isinstance(clip, bytes) else clip() as file:
            return embed_waveform(_loaded[version], decode(file))
    except UnusableAudio as error:
        return error.status, str(error)
