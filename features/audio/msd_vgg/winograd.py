"""The network on a CPU, with a quarter of the multiplications.

Winograd's F(4×4, 3×3) (Lavin and Gray 2016) turns each 6×6 tile of a convolution's input into 36 independent
matrix products. The transforms around them are compiled here, fused with the pool, ReLU and batch norm.
Channels come last, and every image has a border of zeros.
"""

from typing import Any

import numpy as np
from numba import njit

from linernotes.features.audio.msd_vgg.instructions import ROWS
from linernotes.features.audio.msd_vgg.products import aligned_zeros, compiled, product_with
from linernotes.features.audio.msd_vgg.weights import Block, Weights

_C = 128  # channels: as a constant, it lets the compiler use SIMD
_TILES_AT_ONCE = 4 * ROWS  # so that they stay in the CPU's cache
_KERNEL_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_2, _4, _5, _8 = np.float32(2), np.float32(4), np.float32(5), np.float32(8)

_inlined = njit(inline="always")


class WinogradNetwork:
    def __init__(self, weights: Weights, in_integers: bool = False) -> None:
        self._weights = weights
        first, *others = weights.blocks
        self._first = _signed(first).flatten()
        self._products = [product_with(_transformed(block), in_integers) for block in others]
        self._finishes = [np.stack([_sign(b), b.bias, b.scale, b.shift]) for b in weights.blocks]

    def __call__(self, patches: np.ndarray) -> np.ndarray:
        """Embeds (patches, 187, 96) as (patches, 256)."""
        normed = np.pad(patches * self._weights.scale + self._weights.shift, [(0, 0), (1, 1), (1, 1)])
        sizes = _sizes_that_matter(
            patches.shape[1], patches.shape[2], [block.pool[0] for block in self._weights.blocks[1:]]
        )
        tiles = aligned_zeros((_TILES_AT_ONCE, 36, _C))
        # The largest images are made a patch at a time, so that they stay in the CPU's cache.
        largest, images = _blank(1, *sizes[0]), _blank(len(patches), *sizes[1])
        for at in range(len(patches)):
            _first_block(normed[at], self._first, self._finishes[0], largest[0], *sizes[0])
            self._block(1, largest, tiles, images[at : at + 1], *sizes[1])
        for number, size in enumerate(sizes[2:], 2):
            self._block(number, images, tiles, images := _blank(len(patches), *size), *size)
        height, width = sizes[-1]
        return images[:, 1 : height + 1, 1 : width + 1].reshape(len(patches), -1)

    def _block(
        self, number: int, images: np.ndarray, tiles: np.ndarray, out: np.ndarray, height: int, width: int
    ) -> None:
        pool, finish = self._weights.blocks[number].pool[0], self._finishes[number]
        rows, columns = -(-height * pool // 4), -(-width * pool // 4)  # of tiles
        total = len(images) * rows * columns
        for first in range(0, total, len(tiles)):
            count = min(len(tiles), total - first)
            _transform_tiles(images, rows, columns, first, tiles[:count])
            tiles[count : count + -count % ROWS] = 0
            self._products[number - 1](tiles[: count + -count % ROWS])
            _finish_tiles(tiles[:count], first, rows, columns, pool, finish, out, height, width)


def _sizes_that_matter(frames: int, bands: int, pools: list[int]) -> list[tuple[int, int]]:
    """The height and width of the part of each block's output on which the vector depends.

    The last pool drops the rows that do not fill it, so a seventh of each earlier image need not be made.
    """
    sizes = [((frames - 2) // 2, bands // 2)]
    for pool in pools:
        sizes.append((sizes[-1][0] // pool, sizes[-1][1] // pool))
    for number, pool in reversed(list(enumerate(pools))):
        (height, width), (rows, columns) = sizes[number : number + 2]
        sizes[number] = min(height, rows * pool + 1), min(width, columns * pool + 1)
    return sizes


def _transformed(block: Block) -> np.ndarray:
    kernel = np.einsum(
        "ia,jb,abco->ijco", _KERNEL_TRANSFORM, _KERNEL_TRANSFORM, _signed(block), optimize=True
    )
    return kernel.reshape(36, _C, _C).astype(np.float32, order="C")


def _sign(block: Block) -> np.ndarray:
    return np.where(block.scale < 0, np.float32(-1), np.float32(1))


def _signed(block: Block) -> np.ndarray:
    """The kernel with its falling channels negated, so that pooling can come before the activation."""
    return block.kernel * _sign(block)


def _blank(count: int, height: int, width: int) -> np.ndarray:
    """Images of zeros, with room for whole tiles and their border."""
    return aligned_zeros((count, height + -height % 4 + 2, width + -width % 4 + 2, _C))


@_inlined
def _activate(value: float, finish: np.ndarray, c: int) -> float:
    return max(finish[0, c] * value + finish[1, c], np.float32(0)) * finish[2, c] + finish[3, c]


@_inlined
def _convolved(a: Any, b: Any, c: Any, kernel: np.ndarray, at: int) -> float:
    """Convolves three rows of three values with one channel's kernel."""
    return (
        a[0] * kernel[at] + a[1] * kernel[at + _C] + a[2] * kernel[at + 2 * _C]
        + b[0] * kernel[at + 3 * _C] + b[1] * kernel[at + 4 * _C] + b[2] * kernel[at + 5 * _C]
        + c[0] * kernel[at + 6 * _C] + c[1] * kernel[at + 7 * _C] + c[2] * kernel[at + 8 * _C]
    )  # fmt: skip


@_inlined
def _three(patch: np.ndarray, t: int, band: int) -> tuple[float, float, float]:
    return patch[t, band], patch[t, band + 1], patch[t, band + 2]


@compiled
def _first_block(
    patch: np.ndarray, kernel: np.ndarray, finish: np.ndarray, out: np.ndarray, height: int, width: int
) -> None:
    """Convolves, pools and activates the first block directly, since it has one input channel.

    Its pool skips every other band, and takes four frames in steps of two. So each pair's highest value
    serves twice.
    """
    pairs = np.empty((2, width, _C), np.float32)
    for y in range(height + 1):
        for x in range(width):
            a, b = _three(patch, 2 * y, 2 * x), _three(patch, 2 * y + 1, 2 * x)
            c, d = _three(patch, 2 * y + 2, 2 * x), _three(patch, 2 * y + 3, 2 * x)
            for at in range(_C):
                pairs[y % 2, x, at] = max(_convolved(a, b, c, kernel, at), _convolved(b, c, d, kernel, at))
        for x in range(width if y else 0):
            for at in range(_C):
                out[y, x + 1, at] = _activate(max(pairs[0, x, at], pairs[1, x, at]), finish, at)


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


@compiled
def _transform_tiles(images: np.ndarray, rows: int, columns: int, first: int, out: np.ndarray) -> None:
    """Fills `out` with the Winograd transforms of the images' tiles, from the `first` on."""
    half, wide = np.empty(36 * _C, np.float32), 6 * _C
    for tile in range(first, first + len(out)):
        image, y, x = images[tile // (rows * columns)], tile // columns % rows, tile % columns
        for i in range(6):
            p, q = image[4 * y + i, 4 * x : 4 * x + 6].ravel(), half[i * wide :]
            for c in range(_C):
                q[c], q[c + _C], q[c + 2 * _C], q[c + 3 * _C], q[c + 4 * _C], q[c + 5 * _C] = _to_tile(
                    p[c], p[c + _C], p[c + 2 * _C], p[c + 3 * _C], p[c + 4 * _C], p[c + 5 * _C]
                )
        p, q = half, out[tile - first].ravel()
        for c in range(wide):
            q[c], q[c + wide], q[c + 2 * wide], q[c + 3 * wide], q[c + 4 * wide], q[c + 5 * wide] = _to_tile(
                p[c], p[c + wide], p[c + 2 * wide], p[c + 3 * wide], p[c + 4 * wide], p[c + 5 * wide]
            )


@compiled
def _finish_tiles(
    products: np.ndarray,
    first: int,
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
    for tile in range(first, first + len(products)):
        p, q = products[tile - first].ravel(), half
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
