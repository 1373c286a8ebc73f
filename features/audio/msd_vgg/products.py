"""The 36 matrix products of a Winograd convolution, by the quickest means that the CPU has."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit

from linernotes.features.audio.msd_vgg.instructions import (
    COLUMNS,
    DEPTH,
    IS_SUPPORTED,
    ROWS,
    multiply_floats,
    multiply_integers,
)

Product = Callable[[np.ndarray], None]
"""Multiplies (tiles, 36, 128) in place. The tiles are a multiple of `ROWS`."""

_LARGEST = 4095  # 128 products of two such numbers just fit in 32 bits
_PANELS = DEPTH // COLUMNS

compiled = njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"})


def product_with(kernel: np.ndarray, in_integers: bool) -> Product:
    """A function that multiplies tiles by a kernel of (36, 128, 128). Without AVX2 it uses BLAS."""
    if not in_integers:
        if not IS_SUPPORTED:
            return partial(_by_blas, kernel)
        return partial(_in_floats, _aligned_copy(kernel.reshape(36, DEPTH, _PANELS, COLUMNS).swapaxes(1, 2)))
    scales = np.abs(kernel).max(axis=1).clip(min=1e-30) / _LARGEST
    whole = np.rint(kernel / scales[:, None]).astype(np.int16)
    if not IS_SUPPORTED:
        return partial(_rounded_by_blas, whole * scales[:, None])
    pairs = whole.reshape(36, DEPTH // 2, 2, _PANELS, COLUMNS).transpose(0, 3, 1, 4, 2)
    return partial(_in_integers, _aligned_copy(pairs), _aligned_copy(scales.reshape(36, _PANELS, COLUMNS)))


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype | type = np.float32) -> np.ndarray:
    """An array of zeros that starts on a cache line. A vector across two lines loads half as fast."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def _aligned_copy(array: np.ndarray) -> np.ndarray:
    copy = aligned_zeros(array.shape, array.dtype)
    copy[...] = array
    return copy


def _by_blas(kernel: np.ndarray, tiles: np.ndarray) -> None:
    tiles[...] = (tiles.swapaxes(0, 1) @ kernel).swapaxes(0, 1)


def _rounded_by_blas(kernel: np.ndarray, tiles: np.ndarray) -> None:
    """Rounds as `_in_integers` does, since a version stands for one arithmetic on every CPU."""
    scales = np.abs(tiles).max(axis=2, keepdims=True).clip(min=1e-30) / np.float32(_LARGEST)
    tiles[...] = np.rint(tiles * (1 / scales)) * scales
    _by_blas(kernel, tiles)


@compiled
def _in_floats(panels: np.ndarray, tiles: np.ndarray) -> None:
    left = np.empty((len(tiles), DEPTH), np.float32)
    for place in range(36):
        for tile in range(len(tiles)):
            given, row = tiles[tile, place], left[tile]
            for c in range(DEPTH):
                row[c] = given[c]
        for panel in range(_PANELS):
            for tile in range(0, len(tiles), ROWS):
                out = tiles[tile, place, panel * COLUMNS :].ctypes.data
                multiply_floats(
                    left[tile].ctypes.data, panels[place, panel].ctypes.data, out, tiles.strides[0]
                )


@compiled
def _in_integers(panels: np.ndarray, column_scales: np.ndarray, tiles: np.ndarray) -> None:
    """Multiplies the tiles in place, in 16-bit integers. Each row is scaled by its own largest value."""
    left, scales = np.empty((len(tiles), DEPTH), np.int16), np.empty(len(tiles), np.float32)
    bits, scale_bits = tiles.view(np.int32), scales.view(np.int32)
    for place in range(36):
        for tile in range(len(tiles)):
            given, largest = bits[tile, place], np.int32(1 << 23)
            for c in range(DEPTH):  # a float's bits, less the sign, are in the order of its size
                largest = max(largest, np.int32(given[c] & 0x7FFFFFFF))
            scale_bits[tile] = largest
        for tile in range(len(tiles)):
            scales[tile] = max(scales[tile], np.float32(1e-30)) / np.float32(_LARGEST)
            values, row, factor = tiles[tile, place], left[tile], np.float32(1) / scales[tile]
            for c in range(DEPTH):
                row[c] = np.int32(np.rint(values[c] * factor))
        for panel in range(_PANELS):
            for tile in range(0, len(tiles), ROWS):
                multiply_integers(
                    left[tile].ctypes.data,
                    panels[place, panel].ctypes.data,
                    tiles[tile, place, panel * COLUMNS :].ctypes.data,
                    tiles.strides[0],
                    scales[tile:].ctypes.data,
                    column_scales[place, panel].ctypes.data,
                )
