"""The weights of musicnn's MSD_vgg (Pons and Serra 2019, ISC licence), read without TensorFlow."""

import io
import math
import re
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linernotes.errors import LinernotesError
from linernotes.runtime.downloads import cache_folder, read_checked

WHEEL = "musicnn-0.1.0-py3-none-any.whl"
WHEEL_SHA256 = "f38a4890c648c1ddbb141c5d96d2b0a8cfcd36746002d896989f7b88beb65cfa"
_CHECKPOINT = "musicnn/MSD_vgg/.data-00000-of-00001"
_NORM_EPSILON = 1e-3
_POOLS = [(4, 1), (2, 2), (2, 2), (2, 2), (4, 4)]


@dataclass(frozen=True)
class Block:
    """A 3×3 convolution, ReLU, batch norm as a scale and a shift, and a max pool."""

    kernel: np.ndarray  # (time, mel, in, out)
    bias: np.ndarray
    scale: np.ndarray
    shift: np.ndarray
    pool: tuple[int, int]  # (time, mel). It is also the stride, but for the first block's, which is 2×2


@dataclass(frozen=True)
class Weights:
    scale: np.ndarray
    shift: np.ndarray
    blocks: list[Block]
    tag_kernel: np.ndarray
    tag_bias: np.ndarray


def _checkpoint_tensors() -> list[tuple[str, tuple[int, ...], int]]:
    """Each tensor's name, shape and number of copies, in the file's order. Adam keeps two extra copies."""
    tensors: list[tuple[str, tuple[int, ...], int]] = []
    for block in range(1, 6):
        kernel = (3, 3, 1 if block == 1 else 128, 128)
        tensors += [(f"conv{block}.bias", (128,), 3), (f"conv{block}.kernel", kernel, 3)]
    for block in range(6):
        shape = (128,) if block else (1,)
        copies = {"beta": 3, "gamma": 3, "mean": 1, "variance": 1}
        tensors += [(f"norm{block}.{name}", shape, count) for name, count in copies.items()]
    return [*tensors, ("adam.powers", (2,), 1), ("dense.bias", (50,), 3), ("dense.kernel", (256, 50), 3)]


def load_weights(wheel: Path | None) -> Weights:
    """Reads the weights from musicnn's wheel. Its checksum also fixes where each tensor lies."""
    content = read_checked(wheel or _download_wheel(), WHEEL_SHA256, "the musicnn 0.1.0 wheel")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        values = np.frombuffer(archive.read(_CHECKPOINT), dtype="<f4")
    weights, start = {}, 0
    for name, shape, copies in _checkpoint_tensors():
        weights[name] = values[start : start + math.prod(shape)].reshape(shape)
        start += copies * math.prod(shape)

    def norm(block: int) -> tuple[np.ndarray, np.ndarray]:
        gamma, beta, mean, variance = (
            weights[f"norm{block}.{n}"] for n in ("gamma", "beta", "mean", "variance")
        )
        scale = gamma / np.sqrt(variance + _NORM_EPSILON)
        return scale, beta - mean * scale

    blocks = [
        Block(weights[f"conv{n}.kernel"], weights[f"conv{n}.bias"], *norm(n), pool)
        for n, pool in enumerate(_POOLS, start=1)
    ]
    return Weights(*norm(0), blocks, weights["dense.kernel"], weights["dense.bias"])


def _download_wheel() -> Path:
    """Fetches musicnn's wheel into the cache with pip. It pins an old NumPy, so it is never installed."""
    wheel = cache_folder() / WHEEL
    if not wheel.exists():
        with tempfile.TemporaryDirectory(dir=wheel.parent) as scratch:
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
            fetched = Path(scratch) / WHEEL
            ran = subprocess.run(
                [*pip, "--dest", scratch, "musicnn==0.1.0"], capture_output=True, cwd=scratch
            )
            if not fetched.exists():
                # An index's address may hold a password.
                said = re.sub(r"://[^/\s]*@", "://", " ".join(ran.stderr.decode(errors="replace").split()))
                raise LinernotesError(
                    f"Cannot download the msd-vgg weights. pip said: {said[-500:]}. "
                    "Fetch them with `pip download --no-deps "
                    "musicnn==0.1.0`, and set `weights` under [audio] in linernotes.toml to that file"
                )
            read_checked(fetched, WHEEL_SHA256, "the musicnn 0.1.0 wheel")
            fetched.replace(wheel)
    return wheel
