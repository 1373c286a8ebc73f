"""A score as a formula over its items' summed counts, from which intervals and paired tests follow."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

RESAMPLES = 1000


def _ratio(totals: np.ndarray) -> np.ndarray:
    return totals[..., 0] / totals[..., 1]


@lru_cache(maxsize=1)
def _draws(items: int) -> list[np.ndarray]:
    """How often each bootstrap sample holds each item. All measures of one set share these."""
    random = np.random.default_rng(0)
    samples = (random.integers(items, size=items) for _ in range(RESAMPLES))
    return [np.bincount(sample, minlength=items).astype(np.uint8) for sample in samples]


@dataclass(frozen=True)
class Measure:
    counts: np.ndarray  # (items, counts)
    formula: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def mean_of(cls, values: Sequence[float]) -> "Measure":
        return cls(np.column_stack([values, np.ones(len(values))]), _ratio)

    @property
    def value(self) -> float:
        return float(self.formula(self.counts.sum(axis=0)))

    @cached_property
    def resampled(self) -> np.ndarray:
        """The measure on each bootstrap sample. The seed is fixed, so two measures are resampled in pairs."""
        return self.formula(np.array([times @ self.counts for times in _draws(len(self.counts))]))

    def interval(self) -> tuple[float, float] | None:
        """The 95% percentile bootstrap."""
        if len(self.counts) < 2:
            return None
        low, high = np.percentile(self.resampled, [2.5, 97.5])
        return float(low), float(high)

    def p_value(self, other: "Measure") -> float | None:
        """The two-sided p-value of the gap: a paired t-test for a mean, else a paired bootstrap."""
        if self.formula is _ratio:
            return paired_t_test(self.counts[:, 0], other.counts[:, 0])
        if len(self.counts) < 2:
            return None
        gaps = (self.resampled - other.resampled).round(8)  # BLEU's smoothing is no difference
        return min(1.0, 2 * (1 + min(int((gaps <= 0).sum()), int((gaps >= 0).sum()))) / (RESAMPLES + 1))


def paired_t_test(first: np.ndarray, second: np.ndarray) -> float | None:
    """The two-sided p-value, which is never 0. None for a single pair.

    Gaps that never vary have no t, and get the exact sign test: two equal gaps give 0.5, and six 0.03.
    """
    from scipy.stats import ttest_rel

    gaps = first - second
    if len(gaps) < 2:
        return None
    if np.allclose(gaps, gaps[0], rtol=0, atol=1e-9):
        p_value = 1.0 if abs(gaps[0]) < 1e-9 else 0.5 ** (len(gaps) - 1)
    else:
        p_value = float(ttest_rel(first, second).pvalue)
    return max(p_value, sys.float_info.min)
