"""BLEU, ROUGE-L and CIDEr for one reference per item, on the COCO caption toolkit's definitions."""

import math
from collections import Counter
from collections.abc import Sequence

Words = Sequence[str]

_ORDERS = (1, 2, 3, 4)
_ROUGE_BETA = 1.2
_CIDER_SIGMA = 6.0


def _ngrams(words: Words, order: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[start : start + order]) for start in range(len(words) - order + 1))


def bleu(references: Sequence[Words], predictions: Sequence[Words]) -> list[float]:
    """BLEU-1 to BLEU-4 over the whole corpus."""
    predicted, expected = sum(map(len, predictions)), sum(map(len, references))
    brevity = math.exp(min(0.0, 1 - expected / predicted)) if predicted else 0.0
    scores, product = [], 1.0
    for order in _ORDERS:
        matched = offered = 0
        for reference, prediction in zip(references, predictions, strict=True):
            ngrams = _ngrams(prediction, order)
            matched += (ngrams & _ngrams(reference, order)).total()
            offered += ngrams.total()
        product *= (matched + 1e-15) / (offered + 1e-9)  # the toolkit's smoothing
        scores.append(brevity * product ** (1 / order))
    return scores


def rouge_l(references: Sequence[Words], predictions: Sequence[Words]) -> list[float]:
    """Per item: the F-measure of the longest common subsequence."""
    scores = []
    for reference, prediction in zip(references, predictions, strict=True):
        common = _longest_common_subsequence(reference, prediction)
        weighted_length = len(prediction) + _ROUGE_BETA**2 * len(reference)
        scores.append((1 + _ROUGE_BETA**2) * common / weighted_length if common else 0.0)
    return scores


def _longest_common_subsequence(first: Words, second: Words) -> int:
    above = [0] * (len(second) + 1)
    for word in first:
        row = [0]
        for column, other in enumerate(second):
            row.append(above[column] + 1 if word == other else max(above[column + 1], row[column]))
        above = row
    return above[-1]


def cider(references: Sequence[Words], predictions: Sequence[Words]) -> list[float]:
    """Per item: CIDEr-D. Its weights come from these references, so with one item they are all zero."""
    frequencies = Counter(ngram for words in references for n in _ORDERS for ngram in _ngrams(words, n))

    def weights(words: Words, order: int) -> dict[tuple[str, ...], float]:
        counts = _ngrams(words, order).items()
        return {
            ngram: count * math.log(len(references) / max(1, frequencies[ngram])) for ngram, count in counts
        }

    def similarity(reference: Words, prediction: Words, order: int) -> float:
        wanted, given = weights(reference, order), weights(prediction, order)
        overlap = sum(min(given[ngram], wanted[ngram]) * wanted[ngram] for ngram in given if ngram in wanted)
        return overlap / (math.hypot(*wanted.values()) * math.hypot(*given.values())) if overlap else 0.0

    scores = []
    for reference, prediction in zip(references, predictions, strict=True):
        length_penalty = math.exp(-((len(prediction) - len(reference)) ** 2) / (2 * _CIDER_SIGMA**2))
        mean = sum(similarity(reference, prediction, order) for order in _ORDERS) / len(_ORDERS)
        scores.append(10 * length_penalty * mean)
    return scores
