"""Scores the current model's stored predictions, unless they have been scored so already."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import regex

from linernotes.features.dataset.inputs import PlaylistInputs, model_inputs
from linernotes.features.dataset.training_set import list_dataset, profiles_digest
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.rule import rule_caption
from linernotes.models.runs.caption_issues import fact_check_of
from linernotes.models.runs.registry import Run, training_snapshot
from linernotes.models.scoring.meteor import meteor_can_run
from linernotes.models.scoring.scores import Item, Novelty, Score, Scorer
from linernotes.runtime.digest import digest
from linernotes.runtime.source_code import source_digest
from linernotes.settings.models import ScoringOptions
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import EDITOR_SCORES, SCORES

_ARTIST_TITLE = regex.compile(r"\bartist1\b|^this is\b", regex.I)
_SCORING_CODE = ("models.scoring", "models.runs.scoring", "models.captioners")

Rows = list[dict[str, Any]]


def score_run(store: Store, run: Run, options: ScoringOptions, device: str) -> bool:
    """Scores the run beside the rule: on all test playlists, and on artist playlists and the others apart.

    Returns whether it had to score.
    """
    with store.connect() as db:
        db.register("tested", list_dataset(db, run.encoders, "split = 'test'"))
        listed = db.sql(
            """SELECT tested.*, reference, prediction FROM tested JOIN predictions USING (source, playlist_id)
            WHERE run_id = ? ORDER BY tested.test_set, source, playlist_id""",
            params=[run.id],
        ).to_arrow_table()
        rows = listed.select(
            ["test_set", "reference", "prediction", "owner", "masked_caption", "inputs_hash"]
        ).to_pylist()
        profiles = profiles_digest(db, "split = 'test'")
        context = [[(row["owner"], row["inputs_hash"]) for row in rows], profiles]
        known = scalar(db, "SELECT any_value(scored_hash) FROM scores WHERE run_id = ?", run.id)
        if known == scored_hash(rows, options, context):
            return False
        check, inputs = fact_check_of(db), model_inputs(db, listed, run.encoders, ())
    novelty = _novelty(store, run)

    def item(row: Mapping[str, Any], caption: Caption, playlist: PlaylistInputs) -> Item:
        novel = novelty.parts_of(caption) if novelty else None
        return Item(
            Caption.parse(row["reference"]), caption, novel, not check.passes(caption, playlist.profile)
        )

    for row, playlist in zip(rows, inputs, strict=True):
        row["item"] = item(row, Caption.parse(row["prediction"]), playlist)
        row["rule"] = item(row, rule_caption(playlist), playlist)
        row["about_artist"] = is_about_artist(Caption.parse(row["masked_caption"]))
    scorer = Scorer([row[side] for row in rows for side in ("item", "rule")], options, device)
    shared = {
        "run_id": run.id,
        "model": run.model,
        "scored_hash": scored_hash(rows, scorer.options_used, context),
    }
    by_editor = (
        shared | key | asdict(score)
        for key, group in _groups(rows, "test_set", "owner")
        if len(group) > 1
        for score in scorer.score([row["item"] for row in group])
    )
    store.replace(EDITOR_SCORES, EDITOR_SCORES.rows(by_editor), run.id)
    whole = (
        shared | key | score
        for key, group in _groups(rows, "test_set")
        for score in _beside_the_rule(scorer, group)
    )
    store.replace(SCORES, SCORES.rows(whole), run.id)
    return True


def _groups(rows: Rows, *columns: str) -> Iterator[tuple[dict[str, Any], Rows]]:
    groups: dict[tuple[str, ...], Rows] = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    for key, group in groups.items():
        if None not in key:
            yield dict(zip(columns, key, strict=True)) | {"n_playlists": len(group)}, group


def _beside_the_rule(scorer: Scorer, rows: Rows) -> Rows:
    def scored(part: Rows) -> list[Score]:
        return scorer.score([row["item"] for row in part], [row["rule"] for row in part])

    n_artist = sum(row["about_artist"] for row in rows)
    whole = scored(rows)
    scores = {
        (score.metric, score.part): asdict(score)
        | {"rule_value": score.rival_value, "n_artist_playlists": n_artist}
        for score in whole
    }
    for subset, about_artist in (("artist", True), ("other", False)):
        if len(part := [row for row in rows if row["about_artist"] == about_artist]) > 1:
            for score in whole if len(part) == len(rows) else scored(part):
                scores[score.metric, score.part] |= {
                    f"{subset}_value": score.value,
                    f"{subset}_rule_value": score.rival_value,
                    f"{subset}_p_value": score.p_value,
                }
    return list(scores.values())


def is_about_artist(masked: Caption) -> bool:
    """Whether the editor's title names the playlist's top artist, or starts with "This Is"."""
    return bool(_ARTIST_TITLE.search(masked.title))


def scored_hash(rows: list[dict[str, Any]], options: ScoringOptions, *more: object) -> str:
    """A digest of all that the scores depend on, including whether METEOR can run."""
    settings = options.model_dump() | {"meteor": options.meteor and meteor_can_run()}
    pairs = [(row["test_set"], row["reference"], row["prediction"]) for row in rows]
    return digest(pairs, settings, source_digest(*_SCORING_CODE), *more)


def _novelty(store: Store, run: Run) -> Novelty | None:
    if not (snapshot := training_snapshot(store, run)):
        return None
    with snapshot.connect() as db:
        return Novelty(
            map(Caption.parse, scalar(db, "SELECT list(caption) FROM dataset WHERE split = 'train'"))
        )
