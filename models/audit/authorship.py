"""Who wrote it: how well a random forest names the author, from the text and from the music."""

from collections.abc import Iterator

import numpy as np

from linernotes.models.audit.results import Result
from linernotes.runtime.progress import progress

_TREES = 100
_TEST_SHARE = 0.2


def authorship(
    space: str, vectors: np.ndarray, authors: np.ndarray, items: np.ndarray, seeds: int
) -> Iterator[Result]:
    """How well a random forest names the authors, as macro F1 on a stratified fifth, over several seeds."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import f1_score

    names = np.unique(authors)
    scores = []
    with progress(f"Naming authors from {space}", seeds, "forests") as bar:
        for seed in range(seeds):
            test = _test_rows(authors, items, seed)
            forest = RandomForestClassifier(_TREES, n_jobs=-1, random_state=seed)
            named = forest.fit(vectors[~test], authors[~test]).predict(vectors[test])
            scores.append(f1_score(authors[test], named, labels=names, average=None, zero_division=0))
            bar.update()
    yield Result.over_seeds(f"f1_{space}", np.mean(scores, axis=1).tolist())
    # Guessing each author as often as they write gives each an F1 equal to their share.
    yield Result(f"chance_f1_{space}", 1 / len(names))
    for name, own in zip(names, np.transpose(scores), strict=True):
        yield Result.over_seeds(f"annotator_f1_{space}", own.tolist(), name)


def _test_rows(authors: np.ndarray, items: np.ndarray, seed: int) -> np.ndarray:
    """A mask of the test rows. It splits by item, or the forest would know a clip from its other captions."""
    from sklearn.model_selection import train_test_split

    distinct, first = np.unique(items, return_index=True)
    counts = np.unique(authors[first], return_counts=True)[1]
    strata = authors[first] if counts.min() * _TEST_SHARE >= 1 else None
    _, test = train_test_split(
        np.arange(len(distinct)), test_size=_TEST_SHARE, stratify=strata, random_state=seed
    )
    return np.isin(np.searchsorted(distinct, items), test)
