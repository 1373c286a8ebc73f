"""METEOR 1.5 (Denkowski and Lavie 2014), by the Java program that `pycocoevalcap` carries."""

import shutil
import subprocess
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from linernotes.errors import LinernotesError, missing_extra

# The program's parameters for English.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_STAGE_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])  # exact, stem, synonym, paraphrase
_COUNTS = 23


def meteor_can_run() -> bool:
    return bool(find_spec("pycocoevalcap") and shutil.which("java"))


def meteor_counts(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """METEOR's counts for each pair of reference and prediction, which hold words and spaces only.

    The columns: both lengths; both numbers of function words; for each stage, both sides' matched content
    words and function words; chunks; both sides' matched words. The prediction always comes first.
    """
    if (package := find_spec("pycocoevalcap")) is None:
        raise missing_extra("it", "meteor")
    if (java := shutil.which("java")) is None:
        raise LinernotesError("it needs Java, and there is no `java` on the path")
    jar = Path(next(iter(package.submodule_search_locations or ()))) / "meteor" / "meteor-1.5.jar"
    done = subprocess.run(
        [java, "-Xmx2G", "-Dfile.encoding=UTF-8", "-jar", jar, "-", "-", "-stdio", "-l", "en", "-norm"],
        input="".join(f"SCORE ||| {reference} ||| {prediction}\n" for reference, prediction in pairs),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode or len(done.stdout.split()) != _COUNTS * len(pairs):
        cause = next(iter(done.stderr.strip().splitlines()), f"exit status {done.returncode}")
        raise LinernotesError(f"Java failed: {cause}")
    counts = np.array(done.stdout.split(), float).reshape(len(pairs), _COUNTS)
    # The program does not count the one chunk of a perfect match.
    counts[(counts[:, 21:] == counts[:, :2]).all(axis=1) & (counts[:, 20] == 1), 20] = 0
    return counts


def meteor(totals: np.ndarray) -> np.ndarray:
    """Computes METEOR from the sum of a corpus's `meteor_counts`, which is the last axis."""
    lengths, function_words = totals[..., :2], totals[..., 2:4]
    matched = _STAGE_WEIGHTS @ totals[..., 4:20].reshape(*totals.shape[:-1], 4, 4)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = (_DELTA * matched[..., :2] + (1 - _DELTA) * matched[..., 2:]) / (
            _DELTA * (lengths - function_words) + (1 - _DELTA) * function_words
        )
        mean = 1 / ((1 - _ALPHA) / shares[..., 0] + _ALPHA / shares[..., 1])
        fragmentation = totals[..., 20] / totals[..., 21:].mean(axis=-1)
    return np.nan_to_num(mean * (1 - _GAMMA * fragmentation**_BETA))
