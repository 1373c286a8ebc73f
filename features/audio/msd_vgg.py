"""The paper's audio encoder: layer pool5 of musicnn's MSD_vgg, run by ONNX Runtime."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from features.audio.decoding import SAMPLE_RATE, UnusableAudio
from features.audio.embedding import Embedding
from features.audio.msd_vgg_weights import WHEEL_SHA256, load_weights
from warehouse.digest import digest

_FFT, _HOP, _BANDS, _PATCH_FRAMES = 512, 256, 96, 187
_MIN_SAMPLES = (_PATCH_FRAMES - 1) * _HOP
_RECIPE = (WHEEL_SHA256, _FFT, _HOP, _BANDS, _PATCH_FRAMES, "reflect", "soxr-hq", "float32")
_NORM_EPSILON = 1e-3
# Per block: the convolution's stride, the pool's window and the pool's stride, each as (time, mel).
# The original's first pool skips every other mel band, so here the convolution never computes them.
_BLOCKS = [((1, 2), (4, 1), (2, 1)), *[((1, 1), (2, 2), (2, 2))] * 3, ((1, 1), (4, 4), (4, 4))]


class MsdVgg:
    name = "msd-vgg"
    dimensions = 256
    can_embed = True
    version = f"{name}@{digest(_RECIPE, length=8)}"

    def __init__(self, weights: Path | None = None) -> None:
        self._weights = weights
        self._session: Any = None

    def load(self) -> None:
        import onnxruntime

        if self._session is None:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # a clip per core is faster than a clip across cores
            weights = load_weights(self._weights)
            self._tagger = weights["dense.kernel"], weights["dense.bias"]
            graph = _build_graph(weights)
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            _mel_filters()  # librosa imports lazily, which threads would race

    def embed_patches(self, waveform: np.ndarray) -> np.ndarray:
        """(patches, 256). A patch at a time, so that the activations stay in the CPU's cache."""
        if len(waveform) < _MIN_SAMPLES:
            raise UnusableAudio(
                "too_short", f"it lasts {len(waveform) / SAMPLE_RATE:.1f} s, and 3 s are needed"
            )
        self.load()
        frames = log_mel(waveform)
        starts = range(0, len(frames) - _PATCH_FRAMES + 1, _PATCH_FRAMES)
        patches = (frames[None, None, start : start + _PATCH_FRAMES] for start in starts)
        return np.concatenate([self._session.run(None, {"patch": patch})[0] for patch in patches])

    def embed(self, waveform: np.ndarray) -> Embedding:
        patches = self.embed_patches(waveform)
        kernel, bias = self._tagger
        probabilities = 1 / (1 + np.exp(-(patches @ kernel + bias)))
        return Embedding(patches.mean(axis=0), probabilities.mean(axis=0))


def log_mel(waveform: np.ndarray) -> np.ndarray:
    """(frames, 96), in float32: musicnn's own float16 overflows on loud music.

    This equals `librosa.feature.melspectrogram`, whose first call spends half a minute compiling.
    """
    padded = np.pad(waveform, _FFT // 2, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT)[::_HOP]
    spectrum = np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1])
    power = (spectrum.real**2 + spectrum.imag**2).astype(np.float32)
    return np.log10(10_000 * (power @ _mel_filters().T) + 1)


@cache
def _mel_filters() -> np.ndarray:
    from librosa.filters import mel

    return mel(sr=SAMPLE_RATE, n_fft=_FFT, n_mels=_BANDS)


def _build_graph(weights: dict[str, np.ndarray]) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    nodes: list[Any] = []
    constants: list[Any] = []

    def add(operator: str, *arrays: np.ndarray, **attributes: Any) -> None:
        step = len(nodes)
        names = [f"constant{step}_{index}" for index in range(len(arrays))]
        constants.extend(map(numpy_helper.from_array, map(np.ascontiguousarray, arrays), names))
        previous = f"step{step - 1}" if step else "patch"
        nodes.append(helper.make_node(operator, [previous, *names], [f"step{step}"], **attributes))

    def normalise(block: int) -> None:
        statistics = (weights[f"norm{block}.{name}"] for name in ("gamma", "beta", "mean", "variance"))
        add("BatchNormalization", *statistics, epsilon=_NORM_EPSILON)

    normalise(0)
    for block, (stride, window, pool_stride) in enumerate(_BLOCKS, start=1):
        kernel = weights[f"conv{block}.kernel"].transpose(3, 2, 0, 1)  # to (out, in, time, mel)
        add("Conv", kernel, weights[f"conv{block}.bias"], pads=[1, 1, 1, 1], strides=stride)
        add("Relu")
        normalise(block)
        add("MaxPool", kernel_shape=window, strides=pool_stride)
    add("Transpose", perm=[0, 2, 3, 1])  # (1, 2, 1, 128), so that time comes first when flattened
    add("Flatten")

    patch = helper.make_tensor_value_info("patch", TensorProto.FLOAT, [1, 1, _PATCH_FRAMES, _BANDS])
    vector = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, [1, MsdVgg.dimensions])
    graph = helper.make_graph(nodes, MsdVgg.name, [patch], [vector], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()
