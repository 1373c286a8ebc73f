"""Tempo, key, mode, loudness and energy, in Spotify's units."""

from functools import cache

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import uniform_filter1d

from linernotes.features.audio.decoding import SAMPLE_RATE, Sound
from linernotes.features.audio.loudness import integrated_loudness

_SHORTEST_SECONDS = 2
_FFT, _HOP, _BANDS = 512, 200, 32
_FRAMES_A_SECOND = SAMPLE_RATE / _HOP
_BAND_EDGES = np.geomspace(230, 8200, _BANDS + 2) - 200
_TEMPOS = np.geomspace(50, 210, 720)
_USUAL_TEMPO, _OCTAVES_AROUND_IT = 120, 0.9
_LEAST_ONSETS, _LEAST_PULSE = 0.02, 0.12
_KEY_FFT, _LOWEST_NOTE, _OCTAVES = 8192, 36, 5
_LEAST_KEY_FIT, _LEAST_TONAL_SHARE, _LEAST_THIRD_NOTE = 0.5, 0.05, 0.1
# Krumhansl and Kessler's ratings of how well each pitch class fits C minor and C major.
KEY_PROFILES = np.array(
    [
        [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
        [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
    ]
)


def measure(sound: Sound) -> dict[str, float]:
    """Measures loudness, energy, tempo, key and mode. What a sound lacks, such as a beat, is left out."""
    loudness = integrated_loudness(sound.powers)
    if loudness is None:
        return {}
    values = {"loudness": round(loudness, 2)}
    waveform = sound.waveform - sound.waveform.mean()
    if len(waveform) >= _SHORTEST_SECONDS * SAMPLE_RATE and (peak := np.abs(waveform).max()) > 0:
        waveform /= peak
        bands = _spectra(waveform, _FFT, _HOP) @ _band_filters()
        bands /= bands.mean() + 1e-12
        onsets = _onsets(bands)
        values["energy"] = round(_energy(loudness, bands, onsets), 3)
        if tempo := _tempo(onsets):
            values["tempo"] = round(tempo, 1)
        if key := _key(waveform):
            values["key"], values["mode"] = key
    return values


def best_key(chroma: np.ndarray) -> tuple[int, int, float]:
    """The key and mode whose profile is most like these 12 weights, from C up, and their correlation."""
    profiles = [np.roll(profile, key) for profile in KEY_PROFILES for key in range(12)]
    fits = np.corrcoef(chroma, profiles)[0, 1:]
    mode, key = divmod(int(fits.argmax()), 12)
    return key, mode, float(fits.max())


def _spectra(waveform: np.ndarray, size: int, hop: int) -> np.ndarray:
    """The magnitude spectrum of each frame, as (frames, bins)."""
    frames = np.lib.stride_tricks.sliding_window_view(waveform, size)[::hop]
    window = np.hanning(size).astype(np.float32)
    block = 2**16 // size  # stays in the processor's cache
    return np.concatenate(
        [np.abs(rfft(frames[at : at + block] * window)) for at in range(0, len(frames), block)]
    )


@cache
def _band_filters() -> np.ndarray:
    """Triangular filters that widen with pitch, as (bins, bands)."""
    hertz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, _BAND_EDGES[at : at + 3], [0, 1, 0]) for at in range(_BANDS)]
    return np.array(triangles, np.float32).T.copy()


def _onsets(bands: np.ndarray) -> np.ndarray:
    """For each frame, how much the bands have risen."""
    levels = np.log1p(3 * bands)
    return np.maximum(levels[2:] - levels[:-2], 0).mean(axis=1)


def _tempo(onsets: np.ndarray) -> float | None:
    """The tempo in BPM at which onsets recur most, or None without a clear pulse."""
    onsets = onsets - uniform_filter1d(onsets, int(_FRAMES_A_SECOND))
    if onsets.std() < _LEAST_ONSETS:
        return None
    n = len(onsets)
    alike = irfft(np.abs(rfft(onsets, 8192)) ** 2)[:n]
    alike /= alike[0]

    def recurrence(*beats: float) -> np.ndarray:
        lags = np.outer(beats, 60 * _FRAMES_A_SECOND / _TEMPOS)
        return np.interp(lags, np.arange(n), alike, right=0).mean(axis=0)

    octaves = np.log2(_TEMPOS / _USUAL_TEMPO)
    pulse, offbeat = recurrence(1, 1, 2, 4), recurrence(0.5)
    # Weaker onsets between the beats confirm a tempo. Equally strong ones are beats themselves.
    divided = np.minimum(offbeat, pulse - offbeat).clip(-0.1)
    best = np.argmax((pulse + 0.3 * divided) * np.exp(-0.5 * (octaves / _OCTAVES_AROUND_IT) ** 2))
    # Noise also seems to recur, the more so the shorter it is.
    if pulse[best] < max(_LEAST_PULSE, 4 / np.sqrt(n)):
        return None
    is_near = np.abs(octaves - octaves[best]) < 0.03
    return float(_TEMPOS[is_near][recurrence(1, 2, 3, 4, 6, 8)[is_near].argmax()])


def _key(waveform: np.ndarray) -> tuple[int, int] | None:
    """The key and mode, from the spectrum's peaks between C2 and B6.

    Noise, drums and one or two notes have no key.
    """
    hertz = np.fft.rfftfreq(_KEY_FFT, 1 / SAMPLE_RATE)[1:]
    notes = np.round(69 + 12 * np.log2(hertz / 440)).astype(int)
    heard = np.flatnonzero((notes >= _LOWEST_NOTE) & (notes < _LOWEST_NOTE + 12 * _OCTAVES))
    spectra = _spectra(waveform, _KEY_FFT, _KEY_FFT * 3 // 4)[:, heard + 1]
    peaks = np.maximum(spectra - 2.5 * uniform_filter1d(spectra, 31, axis=1), 0)
    if peaks.sum() <= _LEAST_TONAL_SHARE * spectra.sum():
        return None
    chroma = np.bincount(notes[heard] % 12, np.sqrt(peaks).sum(axis=0), 12)
    if np.sort(chroma)[-3] < _LEAST_THIRD_NOTE * chroma.max():
        return None
    key, mode, fit = best_key(chroma)
    return (key, mode) if fit >= _LEAST_KEY_FIT else None


def _energy(loudness: float, bands: np.ndarray, onsets: np.ndarray) -> float:
    """An energy from 0 to 1, high for loud, bright and busy music. The weights are chosen, not fitted."""
    treble = bands[:, _BAND_EDGES[1:-1] > 2000].sum() / (bands.sum() + 1e-12)
    score = (loudness + 13) / 6 + 4 * (min(treble, 0.6) - 0.3) + 10 * (min(onsets.mean(), 0.15) - 0.09)
    return float(1 / (1 + np.exp(-score)))
