"""Lays vectors out in two dimensions with t-SNE, so that alike ones lie near each other."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

MAX_POINTS = 6000
_COMPONENTS = 50
_FEWEST_FOR_TSNE = 60
_MOST_FOR_TSNE = 1500
_NEIGHBOURS = 3


def map_points(space: str, vectors: np.ndarray, positions: np.ndarray) -> Iterator[dict[str, Any]]:
    """Rows of `audit_maps`, for a seeded sample if there are too many to draw."""
    shown = _sample(len(vectors), MAX_POINTS)
    for position, (x, y) in zip(positions[shown].tolist(), lay_out(vectors[shown]).tolist(), strict=True):
        yield {"space": space, "position": position, "x": x, "y": y}


def lay_out(vectors: Any, by_angle: bool = False) -> np.ndarray:
    """Gives each row of a dense or sparse matrix an x and a y from 0 to 1.

    A few rows are placed by their first two principal components, since t-SNE would invent clusters. With
    `by_angle`, rows are alike if they point the same way, however long they are.
    """
    components = _principal_components(vectors)
    is_varied = components[:, 1].std() > 1e-6
    if len(components) >= _FEWEST_FOR_TSNE and is_varied:
        places = _tsne(components, "cosine" if by_angle else "euclidean")
    else:
        places = components[:, :2]
    places = places - places.min(axis=0)
    return places / places.max(axis=0).clip(1e-6)


def _principal_components(vectors: Any) -> np.ndarray:
    """The vectors' principal components, padded with zeros to at least two columns."""
    from sklearn.utils.extmath import randomized_svd

    # Shortened before it is centred, since centring would fill a sparse matrix.
    left, sizes, _ = randomized_svd(vectors.astype(float), min(_COMPONENTS, *vectors.shape), random_state=0)
    short = left * sizes
    left, sizes, _ = np.linalg.svd(short - short.mean(axis=0), full_matrices=False)
    return np.pad(left * sizes, ((0, 0), (0, max(0, 2 - len(sizes)))))


def _tsne(components: np.ndarray, metric: str) -> np.ndarray:
    """Lays out a sample, and puts each other row among its nearest in the sample, which bounds the time."""
    from sklearn.manifold import TSNE
    from sklearn.neighbors import NearestNeighbors

    sample = _sample(len(components), _MOST_FOR_TSNE)
    tsne = TSNE(perplexity=15, metric=metric, max_iter=500, angle=0.8, random_state=0)
    with threadpool_limits(1):  # its threads spin while they wait, which on busy cores takes thrice as long
        laid_out = tsne.fit_transform(components[sample])
    search = NearestNeighbors(n_neighbors=_NEIGHBOURS, metric=metric).fit(components[sample])
    around = laid_out[search.kneighbors(components, return_distance=False)]
    # The median, since the mean of neighbours in two clusters would fall in the gap between them.
    places = np.median(around, axis=1)
    places += np.random.default_rng(0).normal(0, 0.006 * np.ptp(laid_out, axis=0), places.shape)
    places[sample] = laid_out
    return places


def _sample(count: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:most])
