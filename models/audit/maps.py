"""UMAP plots of the captions' text and music vectors."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

MAX_POINTS = 6000
_NEIGHBOURS = 15


def map_points(space: str, vectors: np.ndarray, positions: np.ndarray) -> Iterator[dict[str, Any]]:
    """Rows of `audit_maps`, for a seeded sample if there are too many to draw."""
    from sklearn.neighbors import NearestNeighbors

    shown = np.sort(np.random.default_rng(0).permutation(len(vectors))[:MAX_POINTS])
    count = min(_NEIGHBOURS, len(shown) - 1)
    # At this size exact neighbours take less time than compiling UMAP's approximate search.
    distances, nearest = NearestNeighbors(n_neighbors=count).fit(vectors[shown]).kneighbors(vectors[shown])
    with warnings.catch_warnings(action="ignore"):  # of a missing search index, and of one thread
        from umap import UMAP

        layout = UMAP(count, precomputed_knn=(nearest, distances), random_state=0)
        places = np.nan_to_num(layout.fit_transform(vectors[shown]))
    places -= places.min(axis=0)
    places /= places.max(axis=0).clip(1e-6)
    for position, (x, y) in zip(positions[shown].tolist(), places.tolist(), strict=True):
        yield {"space": space, "position": position, "x": x, "y": y}
