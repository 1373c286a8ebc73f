"""Scores captions: whole, by title and by description. The two markers are never scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from features.captions import Caption, caption_words
from models.metrics import bleu, cider, rouge_l

PARTS = ("full", "title", "description")


@dataclass(frozen=True)
class Score:
    part: str
    metric: str
    value: float


def scored_words(caption: Caption, part: str) -> list[str]:
    return caption_words(
        f"{caption.title} {caption.description}" if part == "full" else getattr(caption, part)
    )


def score_captions(references: Sequence[Caption], predictions: Sequence[Caption]) -> list[Score]:
    """All values × 100. CIDEr is left out for a single caption, where it is 0 whatever was written."""
    scores = []
    for part in PARTS:
        expected, given = (
            [scored_words(caption, part) for caption in side] for side in (references, predictions)
        )
        values = {f"bleu{order}": value for order, value in enumerate(bleu(expected, given), start=1)}
        values["rouge_l"] = fmean(rouge_l(expected, given))
        if len(references) > 1:
            values["cider"] = fmean(cider(expected, given))
        scores += [Score(part, metric, 100 * value) for metric, value in values.items()]
    return scores
