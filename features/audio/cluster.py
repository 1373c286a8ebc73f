"""Decodes and embeds clips on a Ray cluster. Previews are fetched here, under the quota."""

import io
import logging
import os
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

from threadpoolctl import threadpool_limits

from linernotes.errors import LinernotesError, missing_extra
from linernotes.features.audio.analysis import Outcome, analyse
from linernotes.features.audio.decoding import Sound, UnusableAudio, decode_sound
from linernotes.features.audio.descriptors import Descriptor
from linernotes.features.audio.interface import AudioEncoder

_LARGEST_FILE_SENT = 8 * 2**20
_TRIES = 5
_loaded: dict[str, AudioEncoder | None] = {}  # in each worker process

Sent = bytes | Sound | Callable[[], BinaryIO]
"""A file's bytes, its sound, or a way for the worker to open it."""


class RayEmbedder:
    def __init__(self, address: str, encoder: AudioEncoder | None, descriptors: Sequence[Descriptor]) -> None:
        """Connects to Ray and sends it the encoder, which must already have loaded its weights."""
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
        self._work = encoder.version if encoder else "", [ray.put(encoder)], descriptors
        self._task: Any = ray.remote(max_retries=_TRIES, scheduling_strategy="SPREAD")(_embed_on_worker)

    def __call__(self, key: str, file: BinaryIO) -> Outcome:
        content = file.read(_LARGEST_FILE_SENT + 1)
        file.seek(0)
        return self.embed_remote(key, content if len(content) <= _LARGEST_FILE_SENT else decode_sound(file))

    def embed_remote(self, key: str, clip: Sent) -> Outcome:
        """Embeds and describes one clip on the cluster. Ray tries again if a node dies."""
        import ray

        try:
            return ray.get(self._task.remote(*self._work, key, clip))
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise LinernotesError(
                f"Embedding on Ray failed. Run again to go on from here: {cause}"
            ) from error


def _embed_on_worker(
    version: str, encoder: list[Any], descriptors: Sequence[Descriptor], key: str, clip: Sent
) -> Outcome:
    import ray

    if version not in _loaded:
        _loaded[version] = ray.get(encoder[0])
        threadpool_limits(1, user_api="blas")
    try:
        if isinstance(clip, Sound):
            return analyse(_loaded[version], descriptors, key, clip)
        with io.BytesIO(clip) if isinstance(clip, bytes) else clip() as file:
            return analyse(_loaded[version], descriptors, key, file)
    except UnusableAudio as error:
        return Outcome(key, error.status, str(error))
