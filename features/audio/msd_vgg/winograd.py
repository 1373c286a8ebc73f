"""The network on a CPU, in float32, with a quarter of the multiplications.

Winograd's F(4×4, 3×3) (Lavin and Gray 2016) turns each 6×6 tile of a convolution's input into 36 independent
matrix products, which BLAS does. The transforms around them are compiled here, fused with the pool, ReLU and
batch norm. Channels come last, and every image has a border of zeros.
"""

from typing import Any

import numpy as np
from numba import njit

from linernotes.features.audio.msd_vgg.weights import Block, Weights

_C = 128  # channels: as a constant, it lets the compiler use SIMD
_TILES_AT_ONCE = 300  # so that they stay in the CPU's cache
_KERNEL_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_2, _4, _5, _8 = np.float32(2), np.float32(4), np.float32(5), np.float32(8)

_compiled = njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"})
_inlined = njit(inline="always")


class WinogradNetwork:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        first, *others = weights.blocks
        self._first = np.ascontiguousarray(_signed(first).reshape(9, _C))
        self._kernels = [
            np.einsum("ia,jb,abco->ijco", _KERNEL_TRANSFORM, _KERNEL_TRANSFORM, _signed(block), optimize=True)
            .reshape(36, _C, _C)
            .astype(np.float32, order="C")
            for block in others
        ]
        self._finishes = [np.stack([_sign(b), b.bias, b.scale, b.shift]) for b in weights.blocks]

    def __call__(self, patches: np.ndarray) -> np.ndarray:
        """(patches, 187, 96) to (patches, 256)."""
        normed = np.pad(patches * self._weights.scale + self._weights.shift, [(0, 0), (1, 1), (1, 1)])
        height, width = (patches.shape[1] - 2) // 2, patches.shape[2] // 2
        images = _blank(len(patches), height, width)
        _first_block(normed, self._first, self._finishes[0], images, height, width)
        for block, kernel, finish in zip(
            self._weights.blocks[1:], self._kernels, self._finishes[1:], strict=True
        ):
            pool = block.pool[0]
            height, width = height // pool, width // pool
            rows, columns = -(-height * pool // 4), -(-width * pool // 4)  # of tiles
            pooled, step = _blank(len(patches), height, width), max(1, _TILES_AT_ONCE // (rows * columns))
            given, products = np.empty((2, step * rows * columns, 36, _C), np.float32)
            for at in range(0, len(patches), step):
                count = _transform_tiles(images[at : at + step], rows, columns, given)
                np.matmul(given[:count].swapaxes(0, 1), kernel, out=products[:count].swapaxes(0, 1))
                _finish_tiles(products, rows, columns, pool, finish, pooled[at : at + step], height, width)
            images = pooled
        return images[:, 1 : height + 1, 1 : width + 1].reshape(len(patches), -1)


def _sign(block: Block) -> np.ndarray:
    return np.where(block.scale < 0, np.float32(-1), np.float32(1))


def _signed(block: Block) -> np.ndarray:
    """A pool can come before the activation, on a quarter of the values, if a falling channel is negated."""
    return block.kernel * _sign(block)


def _blank(count: int, height: int, width: int) -> np.ndarray:
    """With room for whole tiles, and their border."""
    return np.zeros((count, height + -height % 4 + 2, width + -width % 4 + 2, _C), np.float32)


@_inlined
def _activate(value: float, finish: np.ndarray, c: int) -> float:
    return max(finish[0, c] * value + finish[1, c], np.float32(0)) * finish[2, c] + finish[3, c]


@_compiled
def _first_block(
    patches: np.ndarray, kernel: np.ndarray, finish: np.ndarray, out: np.ndarray, height: int, width: int
) -> None:
    """One input channel, so it is computed directly. Its pool skips every other band, and so does this."""
    column = np.empty((2 * height + 2, _C), np.float32)
    for n in range(len(patches)):
        for x in range(width):
            for t in range(len(column)):
                near = patches[n, t : t + 3, 2 * x : 2 * x + 3]
                taps = (
                    near[0, 0], near[0, 1], near[0, 2], near[1, 0], near[1, 1], near[1, 2],
                    near[2, 0], near[2, 1], near[2, 2],
                )  # fmt: skip
                for c in range(_C):
                    total = np.float32(0)
                    for k in range(9):
                        total += taps[k] * kernel[k, c]
                    column[t, c] = total
            for y in range(height):
                window, target = column[2 * y :], out[n, y + 1, x + 1]
                for c in range(_C):
                    highest = max(max(window[0, c], window[1, c]), max(window[2, c], window[3, c]))
                    target[c] = _activate(highest, finish, c)


@_inlined
def _to_tile(a: float, b: float, c: float, d: float, e: float, f: float) -> tuple[Any, ...]:
    return (
        _4 * a - _5 * c + e,
        (e - _4 * c) + (d - _4 * b),
        (e - _4 * c) - (d - _4 * b),
        (e - c) + _2 * (d - b),
        (e - c) - _2 * (d - b),
        _4 * b - _5 * d + f,
    )


@_inlined
def _from_tile(a: float, b: float, c: float, d: float, e: float, f: float) -> tuple[Any, ...]:
    return a + (b + c) + (d + e), (b - c) + _2 * (d - e), (b + c) + _4 * (d + e), (b - c) + _8 * (d - e) + f


@_compiled
def _transform_tiles(images: np.ndarray, rows: int, columns: int, out: np.ndarray) -> int:
    """Returns how many tiles of `out` it filled."""
    half, tile, wide = np.empty(36 * _C, np.float32), 0, 6 * _C
    for image in images:
        for y in range(rows):
            for x in range(columns):
                for i in range(6):
                    p, q = image[4 * y + i, 4 * x : 4 * x + 6].ravel(), half[i * wide :]
                    for c in range(_C):
                        q[c], q[c + _C], q[c + 2 * _C], q[c + 3 * _C], q[c + 4 * _C], q[c + 5 * _C] = (
                            _to_tile(
                                p[c], p[c + _C], p[c + 2 * _C], p[c + 3 * _C], p[c + 4 * _C], p[c + 5 * _C]
                            )
                        )
                p, q = half, out[tile].ravel()
                for c in range(wide):
                    q[c], q[c + wide], q[c + 2 * wide], q[c + 3 * wide], q[c + 4 * wide], q[c + 5 * wide] = (
                        _to_tile(
                            p[c],
                            p[c + wide],
                            p[c + 2 * wide],
                            p[c + 3 * wide],
                            p[c + 4 * wide],
                            p[c + 5 * wide],
                        )
                    )
                tile += 1
    return tile


@_compiled
def _finish_tiles(
    products: np.ndarray,
    rows: int,
    columns: int,
    pool: int,
    finish: np.ndarray,
    out: np.ndarray,
    height: int,
    width: int,
) -> None:
    """Transforms each tile back to 4×4, pools it by 2 or by 4, and activates what remains."""
    half, pixels, highest = (
        np.empty(24 * _C, np.float32),
        np.empty((4, 4, _C), np.float32),
        np.empty(_C, np.float32),
    )
    wide, across = 6 * _C, 4 // pool
    for tile in range(len(out) * rows * columns):
        p, q = products[tile].ravel(), half
        for c in range(wide):
            q[c], q[c + wide], q[c + 2 * wide], q[c + 3 * wide] = _from_tile(
                p[c], p[c + wide], p[c + 2 * wide], p[c + 3 * wide], p[c + 4 * wide], p[c + 5 * wide]
            )
        for i in range(4):
            p, q = half[i * wide :], pixels[i].ravel()
            for c in range(_C):
                q[c], q[c + _C], q[c + 2 * _C], q[c + 3 * _C] = _from_tile(
                    p[c], p[c + _C], p[c + 2 * _C], p[c + 3 * _C], p[c + 4 * _C], p[c + 5 * _C]
                )
        top, left = tile // columns % rows * across, tile % columns * across
        for y in range(min(across, height - top)):
            for x in range(min(across, width - left)):
                highest[:] = -3e38
                for k in range(pool * pool):
                    pixel = pixels[y * pool + k // pool, x * pool + k % pool]
                    for c in range(_C):
                        highest[c] = max(highest[c], pixel[c])
                target = out[tile // (rows * columns), top + y + 1, left + x + 1]
                for c in range(_C):
                    target[c] = _activate(highest[c], finish, c)
