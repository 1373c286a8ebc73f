"""Whether a joint embedding carries over from one author to another, by recall at 10."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linernotes.features.dataset.splits import draw_of
from linernotes.models.audit.corpus import Corpus, studied_authors
from linernotes.models.audit.results import Result
from linernotes.runtime.progress import progress

log = logging.getLogger("linernotes")

_TRAIN_SHARE = 0.48
_K = 10
_SEEDS = 3
_FEWEST_TRAINING_ROWS = 6  # which leaves two to validate on
_AUTHORS_HELD_OUT = 6
_QUERIES_AT_ONCE = 1024


@dataclass(frozen=True)
class _Trial:
    """One dual encoder to train: what it reads, whose rows it learns from, and on whose it is scored."""

    prefix: str
    trained_on: str | None
    text: np.ndarray
    train: np.ndarray
    scored: list[str]


def split_rows(corpus: Corpus, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the training and test rows, 48 to 52 for each author.

    An item that tests for one author trains for none.
    """
    draws = np.array([draw_of(item, seed) for item in corpus.items])
    test = np.ones(len(draws), bool)
    for author in np.unique(corpus.authors):
        own = np.flatnonzero(corpus.authors == author)
        test[own[np.argsort(draws[own], kind="stable")][: round(_TRAIN_SHARE * len(own))]] = False
    return ~np.isin(draws, draws[test]), test


def found_in_top(queries: np.ndarray, answers: np.ndarray, items: np.ndarray) -> np.ndarray:
    """Whether each query's own answer is among its ten nearest. A tie counts against it."""
    item_numbers = np.unique(items, return_inverse=True)[1]
    found = []
    for rows in np.array_split(np.arange(len(queries)), len(queries) // _QUERIES_AT_ONCE + 1):
        similarities = queries[rows] @ answers.T
        ahead = similarities >= similarities[np.arange(len(rows)), rows, None]
        found.append((ahead & (item_numbers != item_numbers[rows, None])).sum(axis=1) < _K)
    return np.concatenate(found)


def without_authors_directions(text: np.ndarray, authors: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Subtracts from each text vector the mean of its author's `known` ones. It needs no music."""
    centred = text.copy()
    for author in np.unique(authors):
        centred[authors == author] -= text[(authors == author) & known].mean(axis=0)
    return centred


def retrieval(corpus: Corpus, seeds: int) -> Iterator[Result]:
    """Trains dual encoders and yields their recall at 10 for each author, in both directions."""
    from sklearn.preprocessing import StandardScaler

    from linernotes.models.audit.dual_encoder import project

    recalls: dict[tuple[str, str, str | None], list[float]] = defaultdict(list)
    seeds = min(seeds, _SEEDS)
    with progress("Training dual encoders", None, "models") as bar:
        for seed in range(seeds):
            train, test = split_rows(corpus, seed)
            if (candidates := len(set(corpus.items[test]))) <= _K or train.sum() < _FEWEST_TRAINING_ROWS:
                log.warning("Recall at 10 is left out: too few different clips have captions and music")
                return
            music = StandardScaler().fit(corpus.music[~test]).transform(corpus.music)
            for trial in _trials(corpus, train, test):
                if trial.train.sum() < _FEWEST_TRAINING_ROWS:
                    continue
                sounds, words = (
                    side[test] for side in project(music, trial.text, np.flatnonzero(trial.train), seed)
                )
                for direction, found in (
                    (f"{corpus.basis}_to_text", found_in_top(sounds, words, corpus.items[test])),
                    (f"text_to_{corpus.basis}", found_in_top(words, sounds, corpus.items[test])),
                ):
                    for author in trial.scored:
                        recall = found[corpus.authors[test] == author].mean()
                        recalls[f"{trial.prefix}r10_{direction}", author, trial.trained_on].append(recall)
                bar.update()
    yield Result("chance_r10", _K / candidates)
    for (measure, author, trained_on), values in recalls.items():
        yield Result.over_seeds(measure, values, author, trained_on)


def _trials(corpus: Corpus, train: np.ndarray, test: np.ndarray) -> Iterator[_Trial]:
    authors = studied_authors(corpus.authors)
    yield _Trial("", None, corpus.text, train, authors)
    for author in authors:
        yield _Trial("", author, corpus.text, train & (corpus.authors == author), authors)
    remedied = without_authors_directions(corpus.text, corpus.authors, ~test)
    for author in authors[:_AUTHORS_HELD_OUT]:
        others = corpus.authors != author
        # Centred too, or the remedy would be credited with what any centring does.
        centred = corpus.text - corpus.text[others & ~test].mean(axis=0)
        yield _Trial("unseen_", None, centred, train & others, [author])
        yield _Trial("remedied_", None, remedied, train & others, [author])
