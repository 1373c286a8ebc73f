"""Scores every playlist against a text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linernotes.features.search.terms import query_terms
from linernotes.features.tags.minilm import DIMENSIONS, embed_texts

# From `python -m benchmarks.search FOLDER tune`, on the training and validation playlists.
WEIGHTS = {"summary": 0.32, "track_titles": 0.13, "word": 0.39, "fact": 0.11, "mood": 0.05}
_PULL_OF_A_CAPTION = 0.7


class Ranking:
    """Scores playlists against a text, from their rows of `entries.SCHEMA`."""

    def __init__(self, entries: pa.Table) -> None:
        self.playlists = entries.select(["source", "playlist_id", "title"])
        self._vectors = {
            name: entries[name].combine_chunks().flatten().to_numpy().reshape(-1, DIMENSIONS)
            for name in ("summary", "track_titles", "caption")
        }
        lists = entries["terms"].combine_chunks()
        terms = lists.flatten().dictionary_encode()
        numbers = terms.indices.to_numpy()
        by_term = np.argsort(numbers, kind="stable")
        self._numbers = {term: number for number, term in enumerate(terms.dictionary.to_pylist())}
        self._starts = np.searchsorted(numbers[by_term], np.arange(len(self._numbers) + 1))
        self._rows = pc.list_parent_indices(lists).to_numpy()[by_term]
        self._weights = entries["weights"].combine_chunks().flatten().to_numpy()[by_term]

    def similarities(self, text: str) -> np.ndarray:
        """Each playlist's fit to the text, at most 1. Its title and description can only raise it."""
        signals = self.signals(text)
        by_profile = sum(weight * signals[name] for name, weight in WEIGHTS.items())
        by_caption = (signals["caption"] + signals["said"]) / 2
        lift = np.maximum(by_caption - by_profile, 0) * self._vectors["caption"].any(axis=1)
        return by_profile + _PULL_OF_A_CAPTION * lift

    def signals(self, text: str) -> dict[str, np.ndarray]:
        """The cosine with each kind of vector, and the share of each kind of term that is matched."""
        [vector] = embed_texts([text], "Searching")
        cosines = {name: matrix @ vector for name, matrix in self._vectors.items()}
        return cosines | {kind: self._matched(terms) for kind, terms in query_terms(text).items()}

    def _matched(self, terms: list[str]) -> np.ndarray:
        """The share of the terms that each playlist matches, with rare terms counting for more.

        The square root lets a term that holds for only a few tracks count too.
        """
        count = self.playlists.num_rows
        matched, possible = np.zeros(count, np.float32), 0.0
        for number in map(self._numbers.get, terms):
            # A term that no playlist has is missed by all, or "the" could be a whole match.
            held = slice(0) if number is None else slice(self._starts[number], self._starts[number + 1])
            rarity = float(np.log(1 + count / (1 + self._weights[held].sum())))
            matched[self._rows[held]] += rarity * np.sqrt(self._weights[held])
            possible += rarity
        return matched / (possible or 1)
