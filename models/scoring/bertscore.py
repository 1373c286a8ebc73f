"""BERTScore recall with idf weights (Zhang et al. 2020), as the `bert-score` package computes it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linernotes.errors import LinernotesError
from linernotes.features.text.transformer import Transformer
from linernotes.runtime.downloads import load_pretrained
from linernotes.runtime.progress import progress

# The layers that agree best with people, as the metric's authors found.
_USUAL_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "xlm-roberta-base": 9,
    "bert-base-uncased": 9,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
}
_PAIRS_IN_MEMORY = 2048
_LONGEST = 512


@dataclass(frozen=True)
class Matches:
    """For each token of a reference, the cosine of the prediction's nearest. It does not depend on idf."""

    tokens: list[int]
    cosines: np.ndarray


def recall(items: Sequence[Matches]) -> list[float]:
    """Each item's BERTScore recall. The idf comes from these references, so a single item scores 0."""
    frequencies = Counter(token for item in items for token in set(item.tokens))
    scores = []
    for item in items:
        weights = np.array([math.log((len(items) + 1) / (frequencies[token] + 1)) for token in item.tokens])
        scores.append(float(weights @ item.cosines / weights.sum()) if weights.any() else 0.0)
    return scores


class BertMatcher:
    def __init__(self, model: str, layer: int, device: str) -> None:
        from transformers import AutoConfig

        depth = load_pretrained(AutoConfig, model).num_hidden_layers
        layer = layer or _USUAL_LAYERS.get(model.rpartition("/")[2], depth)
        if layer > depth:
            raise LinernotesError(f"`bertscore_layer` is {layer}, and {model} has {depth} layers")
        self.name = f"{model}, layer {layer}"
        self._transformer = Transformer(model, _LONGEST, layer, device)

    def match(self, pairs: Sequence[tuple[str, str]]) -> list[Matches]:
        """Matches the tokens of each pair of reference and prediction.

        A text is embedded once if its pairs lie together.
        """
        found = []
        with progress("BERTScore", len(pairs), "pairs", leave=False) as bar:
            for start in range(0, len(pairs), _PAIRS_IN_MEMORY):
                chunk = pairs[start : start + _PAIRS_IN_MEMORY]
                texts, tokens, states = sorted({text for pair in chunk for text in pair}), {}, {}
                for done, each in enumerate(self._transformer.encode(texts), start=1):
                    tokens[each.text] = each.tokens
                    states[each.text] = each.states / np.linalg.norm(each.states, axis=1, keepdims=True)
                    bar.update(start + len(chunk) * done // len(texts) - bar.n)
                for reference, prediction in chunk:
                    cosines = (states[reference] @ states[prediction].T).max(axis=1)
                    found.append(Matches(tokens[reference], cosines * bool(reference and prediction)))
        return found
