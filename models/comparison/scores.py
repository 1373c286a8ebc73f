"""Pools each model's folds, scores them, and tests each model against PlayNTell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from linernotes.features.text.captions import Caption
from linernotes.models.runs.scoring import scored_hash
from linernotes.models.scoring.scores import Item, Scorer
from linernotes.settings.models import ScoringOptions
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import COMPARISON_SCORES

_RIVAL = "playntell"

ByPlaylist = dict[tuple[str, str], Item]


def score_comparison(store: Store, run_ids: Sequence[str], options: ScoringOptions, device: str) -> None:
    """Scores the runs' predictions, unless they are already scored in this way."""
    with store.connect() as db:
        rows = records(
            db,
            "FROM comparison_predictions WHERE list_contains(?, run_id) ORDER BY model, source, playlist_id",
            list(run_ids),
        )
        known = scalar(db, "SELECT any_value(scored_hash) FROM comparison_scores")
    context = [sorted(run_ids), [row["unsupported"] for row in rows]]
    if known == scored_hash(rows, options, context):
        return

    pools: dict[tuple[str, str, str], ByPlaylist] = defaultdict(dict)
    runs: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        runs[row["model"]].add(row["run_id"])
        for subset in ("all", "artist" if row["about_artist"] else "other"):
            pools[row["model"], row["test_set"], subset][row["source"], row["playlist_id"]] = _item(row)

    scorer = Scorer(list(map(_item, rows)), options, device)
    scored = scored_hash(rows, scorer.options_used, context)
    scores: list[dict[str, Any]] = []
    for (model, test_set, subset), pool in pools.items():
        # An ablation has fewer folds, so PlayNTell is scored again on just its playlists.
        theirs = {} if model == _RIVAL else pools.get((_RIVAL, test_set, subset), {})
        rival = [theirs[playlist] for playlist in pool] if pool.keys() <= theirs.keys() else []
        shared = {"model": model, "test_set": test_set, "subset": subset, "n_playlists": len(pool)}
        shared |= {"run_ids": sorted(runs[model]), "scored_hash": scored}
        scores += [
            shared | asdict(score) | {"playntell_value": score.rival_value}
            for score in scorer.score(list(pool.values()), rival)
        ]
    store.replace(COMPARISON_SCORES, COMPARISON_SCORES.rows(scores))


def _item(row: dict[str, Any]) -> Item:
    reference, prediction = Caption.parse(row["reference"]), Caption.parse(row["prediction"])
    return Item(reference, prediction, row["novel_parts"], row["unsupported"])
