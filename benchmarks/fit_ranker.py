"""Fits the weights of the composer's penalties to blind ratings of the tuning playlists.

    python -m benchmarks.fit_ranker FOLDER candidates    # then `rate_captions` writes sheets, which are rated
    python -m benchmarks.fit_ranker FOLDER fit

The candidates are drawn with much more chance than usual, so that their penalties vary. A caption's worth is
its score, plus a point each for being true and publishable. It is compared only with the same playlist's.
The fit is drawn towards today's weights, so that earlier rounds of rating still count.
"""

import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

from benchmarks.rate_captions import keep, rated
from benchmarks.rating_sets import bare_lists, home_with, inputs_of, playlists_of
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.composing.ranking import FITTED
from linernotes.models.captioners.taken import Taken
from linernotes.settings.models import ModelOptions

SETS = {"tuning": False, "editorial-tuning": True}
"""Whether each is captioned with tags."""
CANDIDATES, CHANCE, RIDGE = 3, 1.2, 3.0


def candidates(folder: Path) -> None:
    composer = Composer.start(ModelOptions(), EncoderVersions("", ""), [])
    for name, tags in SETS.items():
        drawn = defaultdict(list)
        for key, given in inputs_of(home_with(folder, tags), bare_lists(folder, playlists_of(name))).items():
            for at, (caption, penalties) in enumerate(
                islice(composer.ranked(given, Taken(), CHANCE), CANDIDATES)
            ):
                drawn[at].append({"playlist_id": key, **vars(caption), "penalties": penalties})
        for at, rows in drawn.items():
            keep(folder / name, f"candidate {at + 1}", rows)


def fit(folder: Path) -> None:
    by_playlist = defaultdict(list)
    for row in (row for name in SETS for row in rated(folder / name) if row.get("penalties")):
        worth = row["score"] + row["true"] + row["publishable"]
        by_playlist[row["playlist_id"]].append([*(row["penalties"].get(name, 0) for name in FITTED), -worth])
    centred = np.vstack([np.array(rows, float) - np.mean(rows, axis=0) for rows in by_playlist.values()])
    penalties, losses = centred[:, :-1], centred[:, -1]
    weights, _ = nnls(
        np.vstack([penalties, RIDGE * np.eye(len(FITTED))]),
        np.append(losses, RIDGE * np.array(list(FITTED.values()))),
    )
    explained = 1 - np.var(losses - penalties @ weights) / np.var(losses)
    print(f"{len(losses)} captions; the weights explain {explained:.0%} of the variance")
    for name, weight in zip(FITTED, weights, strict=True):
        print(f"{name}: {weight:.2f}")


if __name__ == "__main__":
    {"candidates": candidates, "fit": fit}[sys.argv[2]](Path(sys.argv[1]).resolve())
