"""BLEU, ROUGE-L and CIDEr for one reference per item, on the COCO caption toolkit's definitions."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

Words = Sequence[str]

ORDERS = (1, 2, 3, 4)
_ROUGE_BETA = 1.2
_CIDER_SIGMA = 6.0
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_UNIT = regex.compile(rf"(?={_UNSPACED})\X|(?:(?!{_UNSPACED}).)+")


def scored_words(words: Words) -> list[str]:
    """The units that are scored. In a script without spaces, such as Chinese, each character is one."""
    return [unit for word in words for unit in ([word] if word.isascii() else _UNIT.findall(word))]


def ngrams(words: Words, order: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[start : start + order]) for start in range(len(words) - order + 1))


def bleu_counts(reference: Words, prediction: Words) -> list[int]:
    """The reference's length, then the n-grams offered and the n-grams matched, by order."""
    offered = [ngrams(prediction, order) for order in ORDERS]
    matched = [given & ngrams(reference, order) for order, given in zip(ORDERS, offered, strict=True)]
    return [len(reference), *(counts.total() for counts in (*offered, *matched))]


def bleu(totals: np.ndarray, order: int) -> np.ndarray:
    """Computes BLEU from the sum of a corpus's `bleu_counts`, which is the last axis."""
    expected, offered, matched = totals[..., 0], totals[..., 1:5], totals[..., 5:]
    brevity = np.exp(np.minimum(0, 1 - (expected + 1e-9) / (offered[..., 0] + 1e-15)))
    precisions = (matched + 1e-15) / (offered + 1e-9)  # the toolkit's smoothing
    return brevity * precisions[..., :order].prod(axis=-1) ** (1 / order)


def rouge_l(references: Sequence[Words], predictions: Sequence[Words]) -> list[float]:
    """Each item's ROUGE-L: the F-measure of the longest common subsequence."""
    from rapidfuzz.distance import LCSseq

    scores = []
    for reference, prediction in zip(references, predictions, strict=True):
        common = LCSseq.similarity(reference, prediction)
        weighted_length = len(prediction) + _ROUGE_BETA**2 * len(reference)
        scores.append((1 + _ROUGE_BETA**2) * common / weighted_length if common else 0.0)
    return scores


def cider(references: Sequence[Words], predictions: Sequence[Words]) -> list[float]:
    """Each item's CIDEr-D. Its weights come from these references, so a single item scores 0."""
    frequencies = Counter(ngram for words in references for n in ORDERS for ngram in ngrams(words, n))

    def tf_idf(words: Words, order: int) -> dict[tuple[str, ...], float]:
        return {
            ngram: count * math.log(len(references) / max(1, frequencies[ngram]))
            for ngram, count in ngrams(words, order).items()
        }

    scores = []
    for reference, prediction in zip(references, predictions, strict=True):
        total = 0.0
        for order in ORDERS:
            given, wanted = tf_idf(prediction, order), tf_idf(reference, order)
            if overlap := sum(min(given[n], wanted[n]) * wanted[n] for n in given if n in wanted):
                total += overlap / (math.hypot(*given.values()) * math.hypot(*wanted.values()))
        length_penalty = math.exp(-((len(prediction) - len(reference)) ** 2) / (2 * _CIDER_SIGMA**2))
        scores.append(10 * length_penalty * total / len(ORDERS))
    return scores
