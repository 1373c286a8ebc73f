"""Decodes the start of an audio file to mono at 16 kHz."""

from typing import BinaryIO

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

    blocks, rate, length = [], 0, 0
    try:
        with av.open(
            file, mode="r", container_options={"format_whitelist": _FORMATS}, metadata_errors="ignore"
        ) as container:
            if not container.streams.audio:
                raise UnusableAudio("undecodable", "it holds no audio stream")
            to_float = av.AudioResampler(format="flt")
            for packet in container.demux(container.streams.audio[0]):
                try:
                    frames = packet.decode()
                except av.InvalidDataError:  # as a player does, skip a damaged frame or a trailing tag
                    continue
                for frame in (converted for raw in frames for converted in to_float.resample(raw)):
                    rate = frame.sample_rate
                    blocks.append(frame.to_ndarray().reshape(frame.samples, -1))
                    length += frame.samples
                if rate > _MAX_SAMPLE_RATE:
                    raise UnusableAudio("undecodable", f"its sample rate is above {_MAX_SAMPLE_RATE} Hz")
                if rate and length >= CLIP_SECONDS * rate:
                    break
    except (av.FFmpegError, ValueError, OSError) as error:
        raise UnusableAudio("undecodable", "it is empty, damaged or not audio") from error
    if not blocks:
        raise UnusableAudio("undecodable", "it holds no samples")
    channels = np.concatenate(blocks)[: CLIP_SECONDS * rate]
    mono = np.add.reduce(np.ascontiguousarray(channels.T)) / channels.shape[1]
    if not np.isfinite(mono).all():
        raise UnusableAudio("undecodable", "it holds samples that are not numbers")
    return mono if rate == SAMPLE_RATE else soxr.resample(mono, rate, SAMPLE_RATE, quality="HQ")
