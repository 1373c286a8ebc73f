"""From a waveform to the network's vector and tags."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from linernotes.features.audio.decoding import SAMPLE_RATE, UnusableAudio
from linernotes.features.audio.interface import Embedding
from linernotes.features.audio.msd_vgg.weights import WHEEL_SHA256, load_weights
from linernotes.runtime.digest import digest
from linernotes.runtime.hardware import has_bfloat16, pick_device

log = logging.getLogger("linernotes")

_FFT, _HOP, _BANDS, _PATCH_FRAMES = 512, 256, 96, 187
_MIN_SAMPLES = (_PATCH_FRAMES - 1) * _HOP
_RECIPE = (WHEEL_SHA256, _FFT, _HOP, _BANDS, _PATCH_FRAMES, "reflect", "soxr-hq")


class MsdVgg:
    dimensions = 256
    can_embed = True

    def __init__(self, weights: Path | None = None, device: str = "cpu", fast: bool = False) -> None:
        """With `fast`, the network multiplies 16-bit numbers: integers on a CPU, and bfloat16 on a GPU."""
        self.name = "msd-vgg-bf16" if fast else "msd-vgg"
        # These words are part of stored versions, so the CPU's integers keep theirs.
        arithmetic = "float32" if not fast else "bfloat16" if device == "cpu" else "bfloat16 on a GPU"
        self.version = f"{self.name}@{digest((*_RECIPE, arithmetic), length=8)}"
        self._wheel, self._device, self._fast = weights, device, fast
        self._network: Callable[[np.ndarray], np.ndarray] | None = None

    def load(self) -> None:
        if self._network is not None:
            return
        weights = load_weights(self._wheel)
        self._tagger, self._filters = (weights.tag_kernel, weights.tag_bias), _mel_filters()
        if self._device != "cpu":
            from linernotes.features.audio.msd_vgg.direct import DirectNetwork

            is_quicker = has_bfloat16(pick_device(self._device))
            self._network = DirectNetwork(weights, self._device, self._fast)
        else:
            from linernotes.features.audio.msd_vgg.instructions import IS_SUPPORTED
            from linernotes.features.audio.msd_vgg.winograd import WinogradNetwork

            self._network, is_quicker = WinogradNetwork(weights, self._fast), IS_SUPPORTED
        if self._fast and not is_quicker:
            log.warning("msd-vgg-bf16 is no faster than msd-vgg here: it needs AVX2, or a GPU with bfloat16")

    def patches(self, waveform: np.ndarray) -> np.ndarray:
        """Cuts the log-mel spectrogram into (patches, 187, 96).

        It is in float32, since musicnn's own float16 overflows on loud music. It equals
        `librosa.feature.melspectrogram`, whose first call spends half a minute compiling.
        """
        from scipy.fft import rfft

        if len(waveform) < _MIN_SAMPLES:
            raise UnusableAudio(
                "too_short", f"it lasts {len(waveform) / SAMPLE_RATE:.1f} s, and 3 s are needed"
            )
        self.load()
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(waveform, _FFT // 2, mode="reflect"), _FFT)[
            ::_HOP
        ]
        whole = frames[: len(frames) - len(frames) % _PATCH_FRAMES]
        spectrum = rfft(whole * np.hanning(_FFT + 1)[:-1].astype(np.float32))
        bands = np.log10(10_000 * ((spectrum.real**2 + spectrum.imag**2) @ self._filters.T) + 1)
        if not np.isfinite(bands).all():
            raise UnusableAudio("undecodable", "its samples are far outside the range of sound")
        return bands.reshape(-1, _PATCH_FRAMES, _BANDS)

    def embed_patches(self, waveform: np.ndarray) -> np.ndarray:
        """A vector for each patch of the waveform, as (patches, 256)."""
        patches = self.patches(waveform)
        assert self._network is not None
        return self._network(patches)

    def embed(self, waveform: np.ndarray) -> Embedding:
        patches = self.embed_patches(waveform)
        kernel, bias = self._tagger
        probabilities = 1 / (1 + np.exp(-(patches @ kernel + bias)))
        return Embedding(patches.mean(axis=0), probabilities.mean(axis=0))


@cache
def _mel_filters() -> np.ndarray:
    from librosa.filters import mel

    return mel(sr=SAMPLE_RATE, n_fft=_FFT, n_mels=_BANDS)
