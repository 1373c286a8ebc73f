"""Decodes the start of an audio file to mono at 16 kHz."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice, takewhile
from typing import Any, BinaryIO

import numpy as np

from linernotes.features.audio.mp3_previews import preview_channels

SAMPLE_RATE = 16_000
CLIP_SECONDS = 30
AUDIO_SUFFIXES = frozenset(
    {".mp3", ".m4a", ".mp4", ".aac", ".flac", ".ogg", ".oga", ".opus", ".wav", ".aif", ".aiff", ".wma"}
)
_MAX_SAMPLE_RATE = 768_000
_SILENCE = 4e-4  # from peak to peak: about -74 dBFS, which is above 16-bit dither
_SHORT_SILENCE_SECONDS, _LONGEST_SILENCE_SECONDS = 3, 600
_EDGE = 400
_POWER_LEFT_BY_CANCELLING = 0.01
# FFmpeg also opens playlists that point to other files and hosts. Only these hold plain audio.
_FORMATS = "mp3,mov,aac,flac,ogg,wav,w64,aiff,asf,matroska"


class UnusableAudio(Exception):
    """Audio that cannot be embedded. `status` is what `previews` records."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status


@dataclass(frozen=True)
class Sound:
    waveform: np.ndarray
    powers: np.ndarray
    """For loudness: the power of the file's own channels in each tenth of a second, if it was metered."""

    def then(self, other: "Sound", start: int = 0) -> "Sound":
        """Joins this sound, from the sample `start` on, to the other. The result is cut at 30 s."""
        return Sound(
            np.concatenate([self.waveform[start:], other.waveform])[: CLIP_SECONDS * SAMPLE_RATE],
            np.concatenate([self.powers[10 * start // SAMPLE_RATE :], other.powers])[: CLIP_SECONDS * 10],
        )


_NOTHING = Sound(np.zeros(0, np.float32), np.zeros(0))


def open_container(file: BinaryIO) -> Any:
    """Opens plain audio, whatever the encoding of its tags."""
    import av

    # PyAV 19 dropped this option. Before it, a tag that is not UTF-8 fails the whole file.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    return av.open(file, mode="r", container_options={"format_whitelist": _FORMATS}, **lenient)


def decode(file: BinaryIO) -> np.ndarray:
    """Decodes the first 30 s as a mono waveform. A silent start is passed over."""
    return decode_sound(file, metered=False).waveform


def decode_sound(file: BinaryIO, metered: bool = True) -> Sound:
    """Decodes as `decode` does and, if `metered`, keeps the powers from which loudness is computed."""
    import av

    if not file.read(1):
        raise UnusableAudio("undecodable", "it is empty")
    file.seek(0)
    try:
        with open_container(file) as container:
            if (channels := preview_channels(container, file)) is None:
                return _first_sound(_stretches(container, metered))
            stream = container.streams.audio[0]
            step = CLIP_SECONDS * stream.rate
            parts = (channels[:, at : at + step] for at in range(0, channels.shape[1], step))
            return _first_sound(_resampled(part, stream.layout, stream.rate, metered) for part in parts)
    except (av.FFmpegError, ValueError, OSError) as error:
        raise UnusableAudio("undecodable", "it is damaged or not audio") from error


def open_part(open_file: Callable[[], BinaryIO], start: float, stop: float) -> BinaryIO:
    """The audio from `start` to `stop` seconds as a WAV file, of a minute at most."""
    import av
    import soundfile

    stop, part = min(stop, start + 2 * CLIP_SECONDS), io.BytesIO()
    try:
        with open_file() as file, open_container(file) as container:
            container.seek(int(max(0, start - 1) * av.time_base))
            before_stop = takewhile(lambda frame: (frame.time or 0) < stop, _frames(container))
            if not (frames := [frame for frame in before_stop if (frame.time or 0) >= start]):
                raise UnusableAudio("too_short", f"the file has no audio from {start:g} s on")
            soundfile.write(part, _channels(frames).T, frames[0].sample_rate, "FLOAT", format="WAV")
    except (av.FFmpegError, ValueError, OSError, OverflowError) as error:
        raise UnusableAudio("undecodable", "it is damaged or not audio") from error
    return io.BytesIO(part.getvalue())


def _first_sound(stretches: Iterator[Sound]) -> Sound:
    for number, sound in enumerate(islice(stretches, _LONGEST_SILENCE_SECONDS // CLIP_SECONDS)):
        stretch = sound.waveform
        if number == 0 and _has_sound(stretch[: _SHORT_SILENCE_SECONDS * SAMPLE_RATE]):
            return sound
        if _has_sound(stretch):
            inner = stretch[min(_EDGE, len(stretch) // 4) :]
            start = len(stretch) - len(inner) + int(np.argmax(np.abs(inner - inner[0]) > _SILENCE / 2))
            after = next(stretches, _NOTHING)
            # A preview stays whole unless most of it is silent, so that its stored vector holds.
            is_preview = number == 0 and len(after.waveform) < SAMPLE_RATE and start < len(stretch) / 2
            return sound if is_preview else sound.then(after, start)
    raise UnusableAudio("silent", "it is silent")


def _has_sound(waveform: np.ndarray) -> bool:
    """Whether the waveform is louder than silence. Its ends are ignored, since resampling adds a step."""
    inner = waveform[_EDGE:-_EDGE] if len(waveform) > 4 * _EDGE else waveform
    return bool(len(inner) and np.ptp(inner) > _SILENCE)


def _stretches(container: Any, metered: bool) -> Iterator[Sound]:
    """Yields the audio in pieces of 30 s. Raises `UnusableAudio` if there is none."""
    frames, seconds, is_first = [], 0.0, True
    for frame in _frames(container):
        frames.append(frame)
        if (seconds := seconds + frame.samples / frame.sample_rate) >= CLIP_SECONDS:
            yield _sound(frames, metered)
            frames, seconds, is_first = [], 0.0, False
    if frames:
        yield _sound(frames, metered)
    elif is_first:
        raise UnusableAudio("undecodable", "it holds no samples")


def _sound(frames: list[Any], metered: bool) -> Sound:
    """Resamples the frames into one sound. Their rate or channels may change midway, as in a joined file."""
    sound = _NOTHING
    for (_, _, rate), alike in groupby(
        frames, lambda each: (each.format.name, each.layout.name, each.sample_rate)
    ):
        run = list(alike)
        sound = sound.then(_resampled(_channels(run)[:, : CLIP_SECONDS * rate], run[0].layout, rate, metered))
    return sound


def _resampled(channels: np.ndarray, layout: Any, rate: int, metered: bool) -> Sound:
    import soxr

    mono, powers = _mono(channels), _NOTHING.powers
    if metered:
        from linernotes.features.audio.loudness import step_powers

        powers = step_powers(channels, [each.name for each in layout.channels], rate)
    return Sound(
        mono if rate == SAMPLE_RATE else soxr.resample(mono, rate, SAMPLE_RATE, quality="HQ"), powers
    )


def _mono(channels: np.ndarray) -> np.ndarray:
    """The channels' mean, or the first channel if they cancel each other."""
    with np.errstate(over="ignore", invalid="ignore"):
        mono, first = channels.mean(axis=0), channels[0]
        if not np.isfinite(mono).all():
            raise UnusableAudio("undecodable", "it holds samples that are not numbers")
        return first if mono @ mono < _POWER_LEFT_BY_CANCELLING * (first @ first) else mono


def _channels(frames: list[Any]) -> np.ndarray:
    """The frames' samples as (channels, samples) in float32."""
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


def _frames(container: Any) -> Iterator[Any]:
    import av

    if not container.streams.audio:
        raise UnusableAudio("undecodable", "it holds no audio stream")
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:  # as a player does, skip a damaged frame or a trailing tag
            continue
        for frame in frames:
            if not 0 < frame.sample_rate <= _MAX_SAMPLE_RATE:
                raise UnusableAudio("undecodable", f"its sample rate is not within {_MAX_SAMPLE_RATE} Hz")
            yield frame
