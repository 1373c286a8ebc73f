"""The geometry of the charts, as percentages.

They are drawn in HTML and SVG by the templates, since a plotted image's text would shrink on a phone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_BINS = 30


@dataclass(frozen=True)
class Bar:
    label: str
    kept: int
    dropped: int


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    tallest: int
    cut_offs: dict[float, float]
    """Where each is marked."""
    end: str


@dataclass(frozen=True)
class Curves:
    lines: dict[str, str]
    """Per name, the points of an SVG polyline."""
    top: float
    epochs: int
    best: float


def histogram(values: Sequence[int], kept: Sequence[bool], cut_offs: Sequence[float]) -> Histogram:
    """Counts the values in whole-number bins from 0.

    A far tail goes into the last bin, so that it does not flatten the rest.
    """
    reach = min(max(values), 1.5 * max(cut_offs)) + 1
    width = math.ceil(reach / _BINS)
    count = math.ceil(reach / width)
    bins = np.minimum(np.array(values) // width, count - 1)
    inside, everything = np.bincount(bins, kept, count), np.bincount(bins, minlength=count)
    overflows = max(values) >= count * width
    firsts = range(0, count * width, width)
    labels = [f"{first}–{first + width - 1}" if width > 1 else str(first) for first in firsts]
    if overflows:
        labels[-1] = f"{firsts[-1]}+"
    bars = list(map(Bar, labels, map(int, inside), map(int, everything - inside)))
    marks = {cut: 100 * (cut + 0.5) / (count * width) for cut in cut_offs}
    return Histogram(bars, int(everything.max()), marks, f"{count * width}{'+' if overflows else ''}")


def curves(series: dict[str, list[float]], best_epoch: int) -> Curves | None:
    """The lines of a chart over the epochs, or None for what the model does not measure."""
    if any(None in values for values in series.values()):
        return None
    epochs = max(map(len, series.values()))
    top = max(math.ceil(max(map(max, series.values()))), 1)

    def across(epoch: int) -> float:
        return 100 * (epoch - 1) / (epochs - 1) if epochs > 1 else 50

    def line(values: list[float]) -> str:
        points = [
            f"{across(epoch):.1f},{100 - 100 * value / top:.1f}" for epoch, value in enumerate(values, 1)
        ]
        return " ".join([points[0], *points])  # a line of one point would not be drawn

    return Curves({name: line(values) for name, values in series.items()}, top, epochs, across(best_epoch))
