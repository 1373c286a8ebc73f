"""Scores anyone's predictions from a file. Nothing is stored."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from linernotes.features.text.captions import MARKED, PARTS, Caption
from linernotes.models.scoring.ngrams import scored_words
from linernotes.models.scoring.scores import Item, Novelty, Scorer
from linernotes.pipelines.sources.files.caption_tables import read_caption_table
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.settings.models import ScoringOptions

MAX_WORDS = 300  # ROUGE-L and METEOR grow with the square

_COLUMNS = {"reference": ("references",), "prediction": ("predictions",), "baseline": ()}


def score_file(
    path: Path, training_file: Path | None, options: ScoringOptions, device: str
) -> list[dict[str, Any]]:
    """Scores a file's predictions. Titles and descriptions are scored apart only if all have markers."""
    rows = read_caption_table(path, _COLUMNS, ["reference", "prediction"])
    novelty = training_file and Novelty(
        Caption.parse(row.get("caption", ""))
        for _, row in read_caption_table(training_file, {"caption": ()}, ["caption"])
    )
    sides = ["prediction", "baseline"] if any("baseline" in row for _, row in rows) else ["prediction"]
    items: dict[str, list[Item]] = {"prediction": [], "baseline": []}
    for line, row in rows:
        with at_line(path, line):
            captions = {name: Caption.parse(row.get(name, "")) for name in _COLUMNS}
            if not captions["reference"].words():
                raise BadValue("the `reference` has no words")
            if max(len(scored_words(caption.words())) for caption in captions.values()) > MAX_WORDS:
                raise BadValue(f"a caption is longer than {MAX_WORDS} words")
        for side in sides:
            novel_parts = novelty.parts_of(captions[side]) if novelty else None
            items[side].append(Item(captions["reference"], captions[side], novel_parts))

    marked = all(MARKED.match(text) for _, row in rows for text in row.values())
    options = options.model_copy(update={"markers": options.markers and marked})
    scorer = Scorer(
        [*items["prediction"], *items["baseline"]], options, device, PARTS if marked else ["full"]
    )
    scores = [asdict(score) for score in scorer.score(items["prediction"], items["baseline"])]
    for score in scores:
        tested = {"baseline_value": score.pop("rival_value"), "p_value": score.pop("p_value")}
        score |= tested if items["baseline"] else {}
    return scores
