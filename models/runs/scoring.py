"""Scores the current model's stored predictions, unless they have been scored so already."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from linernotes.features.dataset.training_set import read_training_set
from linernotes.features.text.captions import Caption
from linernotes.models.runs.registry import Run
from linernotes.models.scoring.meteor import meteor_can_run
from linernotes.models.scoring.scores import Item, Novelty, Scorer
from linernotes.runtime.digest import digest
from linernotes.settings.models import ScoringOptions
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import EDITOR_SCORES, SCORES


def score_run(store: Store, run: Run, options: ScoringOptions, device: str) -> bool:
    """Returns whether it had to score."""
    with store.connect() as db:
        rows = records(
            db,
            """SELECT test_set, reference, prediction, owner
            FROM predictions LEFT JOIN playlists USING (source, playlist_id) WHERE run_id = ?
            ORDER BY test_set, source, playlist_id""",
            run.id,
        )
        known = scalar(db, "SELECT any_value(scored_hash) FROM scores WHERE run_id = ?", run.id)
    owners = [row["owner"] for row in rows]
    if known == scored_hash(rows, options, owners):
        return False
    novelty = _novelty(store, run)
    for row in rows:
        row["novel_parts"] = novelty and novelty.parts_of(Caption.parse(row["prediction"]))
    scorer = Scorer(list(map(item_of, rows)), options, device)
    shared = {
        "run_id": run.id,
        "model": run.model,
        "scored_hash": scored_hash(rows, scorer.options_used, owners),
    }

    def scores_by(*columns: str, fewest: int) -> Iterator[dict[str, Any]]:
        groups: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        for row in rows:
            groups[tuple(row[column] for column in columns)].append(item_of(row))
        for key, items in groups.items():
            if None not in key and len(items) >= fewest:
                group = shared | dict(zip(columns, key, strict=True)) | {"n_playlists": len(items)}
                yield from (group | asdict(score) for score in scorer.score(items))

    store.replace(EDITOR_SCORES, EDITOR_SCORES.rows(scores_by("test_set", "owner", fewest=2)), run.id)
    store.replace(SCORES, SCORES.rows(scores_by("test_set", fewest=1)), run.id)
    return True


def item_of(row: Mapping[str, Any]) -> Item:
    return Item(Caption.parse(row["reference"]), Caption.parse(row["prediction"]), row["novel_parts"])


def scored_hash(rows: list[dict[str, Any]], options: ScoringOptions, *more: object) -> str:
    """A metric that was left out is scored once it can be."""
    settings = options.model_dump() | {"meteor": options.meteor and meteor_can_run()}
    return digest([(row["test_set"], row["reference"], row["prediction"]) for row in rows], settings, *more)


def _novelty(store: Store, run: Run) -> Novelty | None:
    snapshot = store.snapshot(read_training_set(store, run.training_set_id).table_versions)
    if not snapshot.is_whole():
        return None
    with snapshot.connect() as db:
        return Novelty(
            map(Caption.parse, scalar(db, "SELECT list(caption) FROM dataset WHERE split = 'train'"))
        )
