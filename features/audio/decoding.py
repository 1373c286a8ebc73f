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


def open_container(file: BinaryIO) -> Any:
    """Opens plain audio, whatever the encoding of its tags."""
    import av

    # PyAV 19 dropped this option. Before it, a tag that is not UTF-8 fails the whole file.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    return av.open(file, mode="r", container_options={"format_whitelist": _FORMATS}, **lenient)


def decode(file: BinaryIO) -> np.ndarray:
    """Reads no further than the first 30 s, however long the file is."""
    import av
    import soxr

    if not file.read(1):
        raise UnusableAudio("undecodable", "it is empty")
    file.seek(0)
    try:
        with open_container(file) as container:
            frames = list(_first_frames(container))
            if len({(frame.format.name, frame.layout.name, frame.sample_rate) for frame in frames}) > 1:
                raise UnusableAudio("undecodable", "its sample rate or channels change midway")
            channels = _channels(frames) if frames else None
    except (av.FFmpegError, ValueError, OSError) as error:
        raise UnusableAudio("undecodable", "it is damaged or not audio") from error
    if channels is None:
        raise UnusableAudio("undecodable", "it holds no samples")
    rate = frames[0].sample_rate
    mono = channels[:, : CLIP_SECONDS * rate].mean(axis=0)
    if not np.isfinite(mono).all():
        raise UnusableAudio("undecodable", "it holds samples that are not numbers")
    return mono if rate == SAMPLE_RATE else soxr.resample(mono, rate, SAMPLE_RATE, quality="HQ")


def _channels(frames: list[Any]) -> np.ndarray:
    """(channels, samples) in float32."""
    import av

    count = len(frames[0].layout.channels)
    if frames[0].format.name == "fltp" and count <= 2:  # what MP3, AAC and Ogg decode to
        planes = [(frame.planes, frame.samples) for frame in frames]
        return np.stack(
            [
                np.concatenate([np.frombuffer(own[at], np.float32, n) for own, n in planes])
                for at in range(count)
            ]
        )
    # Converting in large blocks is several times faster than a codec's frame at a time.
    to_float = av.AudioResampler(format="flt", frame_size=65_536)
    blocks = [block for frame in [*frames, None] for block in to_float.resample(frame)]
    return np.ascontiguousarray(np.concatenate([block.to_ndarray().reshape(-1, count) for block in blocks]).T)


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
