"""Decodes the start of an audio file to mono at 16 kHz."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

SAMPLE_RATE = 16_000
CLIP_SECONDS = 30
AUDIO_SUFFIXES = frozenset(
    {".mp3", ".m4a", ".mp4", ".aac", ".flac", ".ogg", ".oga", ".opus", ".wav", ".aif", ".aiff", ".wma"}
)
_MAX_SAMPLE_RATE = 768_000
# FFmpeg also opens playlists that point to other files and hosts. Only these hold plain audio.
_FORMATS = "mp3,mov,aac,flac,ogg,wav,w64,aiff,asf,matroska"


class UnusableAudio(Exception):
    """`status` is what `previews` records."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def decode(file: BinaryIO) -> np.ndarray:
    """Reads no further than the first 30 s, however long the file is."""
    import av
    import soxr

    if not file.read(1):
        raise UnusableAudio("undecodable", "it is empty")
    file.seek(0)
    try:
        with av.open(
            file, mode="r", container_options={"format_whitelist": _FORMATS}, metadata_errors="ignore"
        ) as container:
            # Converting in large blocks is several times faster than a codec's frame at a time.
            to_float = av.AudioResampler(format="flt", frame_size=65_536)
            blocks = [block for frame in _first_frames(container) for block in to_float.resample(frame)]
            blocks += to_float.resample(None)
    except (av.FFmpegError, ValueError, OSError) as error:
        raise UnusableAudio("undecodable", "it is damaged or not audio") from error
    if not blocks:
        raise UnusableAudio("undecodable", "it holds no samples")
    rate = blocks[0].sample_rate
    channels = np.concatenate([block.to_ndarray().reshape(block.samples, -1) for block in blocks])
    mono = np.ascontiguousarray(channels[: CLIP_SECONDS * rate].T).mean(axis=0)
    if not np.isfinite(mono).all():
        raise UnusableAudio("undecodable", "it holds samples that are not numbers")
    return mono if rate == SAMPLE_RATE else soxr.resample(mono, rate, SAMPLE_RATE, quality="HQ")


def _first_frames(container: Any) -> Iterator[Any]:
    import av

    if not container.streams.audio:
        raise UnusableAudio("undecodable", "it holds no audio stream")
    samples = 0
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:  # as a player does, skip a damaged frame or a trailing tag
            continue
        for frame in frames:
            if not 0 < frame.sample_rate <= _MAX_SAMPLE_RATE:
                raise UnusableAudio("undecodable", f"its sample rate is not within {_MAX_SAMPLE_RATE} Hz")
            yield frame
            samples += frame.samples
            if samples >= CLIP_SECONDS * frame.sample_rate:
                return
