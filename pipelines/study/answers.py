"""Reads raters' files back into means, deviations and paired tests."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.models.scoring.statistics import paired_t_test
from linernotes.pipelines.sources.files.text_files import join_lines, read_lines
from linernotes.pipelines.study.survey import CRITERIA, EDITOR, Key, key_file
from linernotes.runtime.causes import complaint

log = logging.getLogger("linernotes")

_COPY_NUMBER = re.compile(r"\((\d+)\)$")

Ratings = dict[tuple[str, str, int], int]
"""By study, rater and playlist."""


class _Rating(BaseModel):
    playlist: Annotated[int, Field(ge=0)]
    caption: Annotated[int, Field(ge=0)]
    criterion: Literal["content", "english", "appeal"]
    rating: Annotated[int, Field(ge=1, le=5, strict=True)]


class _Answers(BaseModel):
    study: Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]
    rater: str
    saved_at: AwareDatetime | None = None
    ratings: list[_Rating]


def summarise_answers(home: Home, files: Sequence[Path], against: str | None) -> list[dict[str, Any]]:
    """Summarises the ratings, with a row per author and criterion.

    The test pairs by playlist, since a playlist's raters all judge the same captions.
    """
    ratings = _ratings(home, files)
    authors = sorted({author for author, _ in ratings}, key=lambda author: (author != EDITOR, author))
    against = against or ("playntell" if "playntell" in authors else authors[0])
    if against not in authors:
        raise LinernotesError(f"Nobody rated a caption by {against!r}. The authors are {', '.join(authors)}")
    rows = []
    for author in authors:
        for criterion in CRITERIA:
            if given := ratings.get((author, criterion)):
                theirs = {} if author == against else ratings.get((against, criterion), {})
                pairs = _mean_pairs(given, theirs)
                rows.append(
                    {
                        "author": author,
                        "criterion": criterion,
                        "ratings": len(given),
                        "mean": fmean(given.values()),
                        "deviation": stdev(given.values()) if len(given) > 1 else None,
                        "against": against,
                        "pairs": len(pairs),
                        "p_value": paired_t_test(*pairs.T),
                    }
                )
    return rows


def _mean_pairs(first: Ratings, second: Ratings) -> np.ndarray:
    """Both authors' mean ratings for each playlist, over the raters who rated both."""
    both = defaultdict(list)
    for key in filter(second.__contains__, first):
        study, _, playlist = key
        both[study, playlist].append((first[key], second[key]))
    return np.array([np.mean(pairs, axis=0) for pairs in both.values()]).reshape(-1, 2)


def _ratings(home: Home, files: Sequence[Path]) -> dict[tuple[str, str], Ratings]:
    """Reads the ratings, by author and criterion.

    If a rater saved more than once, the last save counts, so a rating can be taken back. Saves that
    carry no time may each hold a part, and are merged.
    """
    ratings: dict[tuple[str, str], Ratings] = defaultdict(dict)
    saves = sorted(
        ((file, *_read(home, file)) for file in files), key=lambda save: _order_of_saving(*save[:2])
    )
    latest = {(answers.study, answers.rater): answers for _, answers, _ in saves}
    for file, answers, key in saves:
        if (last := latest[answers.study, answers.rater]).saved_at and last is not answers:
            continue
        overrules = False
        for each in answers.ratings:
            try:
                authors = key.authors[each.playlist][each.caption]
            except IndexError as error:
                raise LinernotesError(f"{file} rates a caption that its survey does not have") from error
            for author in authors:
                given, at = ratings[author, each.criterion], (answers.study, answers.rater, each.playlist)
                overrules |= given.get(at, each.rating) != each.rating
                given[at] = each.rating
        if overrules:
            log.warning("%s seems to be its rater's later save, so its ratings replace earlier ones", file)
    if not ratings:
        raise LinernotesError("These files hold no ratings")
    return ratings


def _order_of_saving(file: Path, answers: _Answers) -> tuple[float, int, float]:
    """Sorts earlier saves first. Without a time in it, a browser's "answers (2).json" comes after "(1)"."""
    copy = _COPY_NUMBER.search(file.stem)
    saved_at = answers.saved_at.timestamp() if answers.saved_at else 0
    return saved_at, int(copy[1]) if copy else 0, file.stat().st_mtime


def _read(home: Home, file: Path) -> tuple[_Answers, Key]:
    try:
        answers = _Answers.model_validate_json(join_lines(file, read_lines(file)))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise LinernotesError(
            f"{file} is not as the survey saves its answers: {where}: {complaint(problem)}"
        ) from error
    if not key_file(home, answers.study).exists():
        raise LinernotesError(
            f"{file} answers a survey that was not written in this home, which lacks its key"
        )
    return answers, Key.model_validate_json(key_file(home, answers.study).read_bytes())
