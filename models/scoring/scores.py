"""Scores captions by every metric: whole, by title and by description."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from linernotes.errors import LinernotesError
from linernotes.features.text.captions import PARTS, Caption
from linernotes.models.scoring import bertscore, meteor, ngrams
from linernotes.models.scoring.statistics import Measure
from linernotes.settings.models import ScoringOptions

log = logging.getLogger("linernotes")

METRICS = {f"bleu{order}": f"BLEU-{order}" for order in ngrams.ORDERS} | {
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "bertscore": "BERTScore",
    "novel": "Novel",
    "vocab": "Words",
    "unsupported": "Unsupported",
    "distinct": "Distinct",
}


@dataclass(frozen=True)
class Item:
    reference: Caption
    prediction: Caption
    novel_parts: Collection[str] | None = None
    """Those that no training caption has. None if these are not known."""
    unsupported: bool | None = None
    """Whether the fact check refuses a claim of the prediction. None without the tracks."""


@dataclass(frozen=True)
class Score:
    metric: str
    part: str
    value: float
    low: float | None = None
    high: float | None = None
    scorer: str | None = None
    rival_value: float | None = None
    p_value: float | None = None


class Novelty:
    def __init__(self, training_captions: Iterable[Caption]) -> None:
        self._seen = {(part, *caption.words(part)) for caption in training_captions for part in PARTS}

    def parts_of(self, caption: Caption) -> list[str]:
        return [part for part in PARTS if (part, *caption.words(part)) not in self._seen]


class Scorer:
    """Computes the metrics for any subset of some items.

    METEOR and BERTScore start slowly, so they see all items once, at the start.
    """

    def __init__(
        self,
        items: Sequence[Item],
        options: ScoringOptions,
        device: str = "auto",
        parts: Sequence[str] = PARTS,
    ) -> None:
        self._options, self._parts = options, parts
        self._meteor: dict[tuple[str, str], np.ndarray] = {}
        self._matches: dict[tuple[str, str], bertscore.Matches] = {}
        self._bertscore_model = ""
        self._told_of_one = False
        self.options_used = options
        """Without a metric that could not be computed."""
        pairs = sorted({self._pair(item, part) for item in items for part in parts})
        if options.meteor and pairs:
            try:
                self._meteor = dict(zip(pairs, meteor.meteor_counts(pairs), strict=True))
            except LinernotesError as reason:
                log.warning("METEOR is left out: %s", reason)
                self.options_used = options.model_copy(update={"meteor": False})
        if options.bertscore_model and len(items) > 1:
            try:
                matcher = bertscore.BertMatcher(options.bertscore_model, options.bertscore_layer, device)
            except LinernotesError as reason:
                log.warning("BERTScore is left out: %s", reason)
                self.options_used = self.options_used.model_copy(update={"bertscore_model": ""})
            else:
                self._matches = dict(zip(pairs, matcher.match(pairs), strict=True))
                self._bertscore_model = matcher.name

    def score(self, items: Sequence[Item], rival: Sequence[Item] = ()) -> list[Score]:
        """Scores the items, × 100 except for `vocab`. `rival` has another model's predictions."""
        if len(items) == 1 and not self._told_of_one:
            self._told_of_one = True
            log.warning(
                "CIDEr and BERTScore are left out for a set of one caption: they weigh words by how rare "
                "they are among the references, so one alone would score 0 whatever was written"
            )
        scores = []
        for part in self._parts:
            theirs = self._measure(rival, part) if rival else {}
            for metric, measure in self._measure(items, part).items():
                low, high = (100 * end for end in ends) if (ends := measure.interval()) else (None, None)
                other = theirs.get(metric)
                against = (100 * other.value, measure.p_value(other)) if other else (None, None)
                scores.append(
                    Score(metric, part, 100 * measure.value, low, high, self._note(metric, part), *against)
                )
            for metric, count in (("vocab", _vocabulary), ("distinct", _distinct)):
                scores.append(
                    Score(metric, part, count(items, part), rival_value=count(rival, part) if rival else None)
                )
        return scores

    def _measure(self, items: Sequence[Item], part: str) -> dict[str, Measure]:
        pairs = [self._pair(item, part) for item in items]
        references, predictions = ([text.split() for text in side] for side in zip(*pairs, strict=True))
        counts = np.array(list(map(ngrams.bleu_counts, references, predictions)), float)
        measures = {f"bleu{n}": Measure(counts, partial(ngrams.bleu, order=n)) for n in ngrams.ORDERS}
        if self._meteor:
            measures["meteor"] = Measure(np.array([self._meteor[pair] for pair in pairs]), meteor.meteor)
        measures["rouge_l"] = Measure.mean_of(ngrams.rouge_l(references, predictions))
        if len(items) > 1:
            measures["cider"] = Measure.mean_of(ngrams.cider(references, predictions))
            if self._matches:
                measures["bertscore"] = Measure.mean_of(
                    bertscore.recall([self._matches[pair] for pair in pairs])
                )
        if all(item.novel_parts is not None for item in items):
            measures["novel"] = Measure.mean_of([part in (item.novel_parts or ()) for item in items])
        if part == "full" and all(item.unsupported is not None for item in items):
            measures["unsupported"] = Measure.mean_of([bool(item.unsupported) for item in items])
        return measures

    def _pair(self, item: Item, part: str) -> tuple[str, str]:
        """The reference and prediction as lower-case words, so that no model wins by punctuation."""

        def text(caption: Caption) -> str:
            if not self._with_markers(part):
                return " ".join(_units(caption, part))
            return " ".join(
                ["<title>", *_units(caption, "title"), "<description>", *_units(caption, "description")]
            )

        return text(item.reference), text(item.prediction)

    def _with_markers(self, part: str) -> bool:
        return self._options.markers and part == "full"

    def _note(self, metric: str, part: str) -> str | None:
        notes = [self._bertscore_model] if metric == "bertscore" else []
        if self._with_markers(part) and metric not in ("novel", "unsupported"):
            notes.append("with markers")
        return ", ".join(notes) or None


def _vocabulary(items: Sequence[Item], part: str) -> int:
    return len({word for item in items for word in _units(item.prediction, part)})


def _distinct(items: Sequence[Item], part: str) -> float:
    return 100 * len({tuple(item.prediction.words(part)) for item in items}) / len(items)


def _units(caption: Caption, part: str) -> list[str]:
    return ngrams.scored_words(caption.words(part))
