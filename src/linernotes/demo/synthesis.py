"""Six styles of synthetic music, different enough for a real audio network to tell apart."""

from collections.abc import Callable

import numpy as np

RATE = 16_000
_SECONDS = 3.2
_TIME = np.arange(int(RATE * _SECONDS)) / RATE
_MINOR_SCALE = np.array([0, 3, 5, 7, 10, 12])

Random = np.random.Generator


def _tone(frequency: float | np.ndarray, brightness: float, harmonics: int = 8) -> np.ndarray:
    overtones = np.arange(1, harmonics + 1)[:, None]
    return (brightness ** (overtones - 1) * np.sin(2 * np.pi * overtones * frequency * _TIME)).sum(axis=0)


def _pulses(per_second: float, decay: float, offset: float = 0.0) -> np.ndarray:
    return np.exp(-decay * ((_TIME * per_second + offset) % 1) / per_second)


def _melody(random: Random, root: float, per_second: float) -> np.ndarray:
    notes = root * 2 ** (random.choice(_MINOR_SCALE, size=64) / 12)
    return notes[(_TIME * per_second).astype(int)]


def _noise(random: Random) -> np.ndarray:
    return random.standard_normal(len(_TIME))


def _kick(per_second: float) -> np.ndarray:
    since = (_TIME * per_second % 1) / per_second
    return np.sin(2 * np.pi * (50 * since + 3 * (1 - np.exp(-40 * since)))) * np.exp(-12 * since)


def _ambient(random: Random) -> np.ndarray:
    root = random.uniform(110, 220)
    chord = sum(_tone(root * ratio, 0.3) + _tone(root * ratio * 1.004, 0.3) for ratio in (1, 1.5, 2))
    return chord * np.sin(np.pi * _TIME / _SECONDS)


def _techno(random: Random) -> np.ndarray:
    beats = random.uniform(2.0, 2.3)
    hats = np.diff(_noise(random), prepend=0) * _pulses(beats, 60, offset=0.5)
    return 2 * _kick(beats) + 0.3 * hats + 0.3 * _tone(random.uniform(45, 65), 0.8) * _pulses(4 * beats, 20)


def _piano(random: Random) -> np.ndarray:
    notes = random.uniform(1.5, 3)
    return _tone(_melody(random, random.uniform(220, 330), notes), 0.45) * _pulses(notes, 4)


def _metal(random: Random) -> np.ndarray:
    beats = random.uniform(2.6, 3.2)
    riff = _melody(random, random.uniform(70, 90), beats)
    guitar = np.tanh(12 * (_tone(riff, 0.7) + _tone(1.5 * riff, 0.7)) * _pulses(2 * beats, 5))
    return guitar + 0.8 * _noise(random) * _pulses(beats, 10) + _kick(2 * beats)


def _chiptune(random: Random) -> np.ndarray:
    return np.sign(_tone(_melody(random, random.uniform(440, 660), random.uniform(8, 12)), 0, harmonics=1))


def _rain(random: Random) -> np.ndarray:
    width = int(random.integers(3, 9))
    drops = np.convolve(random.random(len(_TIME)) < 0.002, np.exp(-np.arange(80) / 12), "same")
    return np.convolve(_noise(random), np.ones(width) / width, "same") + 2 * drops * _noise(random)


_INSTRUMENTS: dict[str, Callable[[Random], np.ndarray]] = {
    "ambient": _ambient,
    "techno": _techno,
    "piano": _piano,
    "metal": _metal,
    "chiptune": _chiptune,
    "rain": _rain,
}


def synthesise(style: str, random: Random) -> np.ndarray:
    sound = _INSTRUMENTS[style](random)
    return (random.uniform(0.4, 0.8) * sound / np.abs(sound).max()).astype(np.float32)
