"""Integrated loudness as in ITU-R BS.1770, on a file's own channels and rate."""

from collections.abc import Sequence

import numpy as np
from numba import njit

STEPS_A_SECOND = 10
_STEPS_A_BLOCK = 4
_OFFSET, _ABSOLUTE_GATE, _RELATIVE_GATE = -0.691, -70, -10
_WEIGHTS = {"LFE": 0.0, "SL": 1.41, "SR": 1.41, "BL": 1.41, "BR": 1.41}
_LOWEST_RATE = 4000  # below it, the filter's shelf is too near to half the rate


def step_powers(channels: np.ndarray, names: Sequence[str], rate: int) -> np.ndarray:
    """The K-weighted power in each tenth of a second, summed over the channels, whose names are FFmpeg's."""
    if rate < _LOWEST_RATE:
        return np.zeros(0)
    filters, step = _k_weighting(rate), round(rate / STEPS_A_SECOND)
    weights = np.array([_WEIGHTS.get(name, 1.0) for name in names])
    return weights @ [_filtered_power(np.ascontiguousarray(each), step, *filters) for each in channels]


def integrated_loudness(powers: np.ndarray) -> float | None:
    """The loudness in LUFS, or None if no block of 0.4 s passes the gate."""
    if len(powers) < _STEPS_A_BLOCK:
        return None
    blocks = np.convolve(powers, np.full(_STEPS_A_BLOCK, 1 / _STEPS_A_BLOCK), "valid")
    blocks = blocks[blocks > 10 ** ((_ABSOLUTE_GATE - _OFFSET) / 10)]
    if not len(blocks):
        return None
    return float(_OFFSET + 10 * np.log10(blocks[blocks > blocks.mean() * 10 ** (_RELATIVE_GATE / 10)].mean()))


def _k_weighting(rate: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The K-weighting filters: the shelf's b0, b1, b2, a1, a2 and the high-pass's a1, a2."""

    def poles(hertz: float, q: float) -> tuple[float, float, tuple[float, float]]:
        k = float(np.tan(np.pi * hertz / rate))
        a0 = 1 + k / q + k * k
        return k, a0, (2 * (k * k - 1) / a0, (1 - k / q + k * k) / a0)

    q, gain = 0.7071752369554196, 10 ** (3.999843853973347 / 20)
    k, a0, shelf = poles(1681.974450955533, q)
    middle = gain**0.4996667741545416 * k / q
    zeros = ((gain + middle + k * k) / a0, 2 * (k * k - gain) / a0, (gain - middle + k * k) / a0)
    return (*zeros, *shelf), poles(38.13547087602444, 0.5003270373238773)[2]


@njit(cache=True, nogil=True, fastmath={"contract"})
def _filtered_power(
    samples: np.ndarray, step: int, shelf: tuple[float, ...], high_pass: tuple[float, ...]
) -> np.ndarray:
    b0, b1, b2, a1, a2 = shelf
    c1, c2 = high_pass
    powers = np.empty(len(samples) // step)
    x1 = x2 = y1 = y2 = z1 = z2 = 0.0
    for at in range(len(powers)):
        total = 0.0
        for x in samples[at * step : (at + 1) * step]:
            # 1e-20 keeps silence from decaying into subnormal numbers, which are slow.
            y = 1e-20 + b0 * x + b1 * x1 + b2 * x2 - a2 * y2 - a1 * y1
            z = y - 2 * y1 + y2 + 1e-20 - c2 * z2 - c1 * z1
            x1, x2, y1, y2, z1, z2 = x, x1, y, y1, z, z1
            total += z * z
        powers[at] = total / step
    return powers
