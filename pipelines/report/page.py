"""Gathers what the report shows, and writes the page."""

from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.models.audit.corpus import FEWEST_TO_TRUST
from linernotes.models.runs.registry import current_run, current_run_id
from linernotes.models.scoring.scores import METRICS
from linernotes.pipelines.pages.rendering import render_page
from linernotes.pipelines.report import charts
from linernotes.pipelines.report.audit import audit_sections
from linernotes.pipelines.report.comparison import comparison_tables
from linernotes.pipelines.report.playlist_map import MAX_POINTS, playlist_map
from linernotes.runtime.atomic import write_atomically
from linernotes.warehouse.queries import records, sql_file

MAX_CAPTIONS = 3000
MAX_ISSUES = 100
_DROPS = {
    "no_description": "Have a description",
    "duplicate": "Not in another source",
    "held_out_editor": "May train or test",
    "too_few_tracks": "Enough tracks",
    "too_many_tracks": "Not too many tracks",
    "caption_too_long": "Caption not too long",
}


def write_report(home: Home, assets: list[dict[str, Any]], out: Path | None = None) -> Path:
    """From whatever the home holds: a section with nothing to show says what would fill it."""
    with home.store.connect() as db:
        [totals] = records(db, _sql("totals"))
        content = {
            "totals": totals,
            "funnel": _funnel(db),
            "sources": _histograms(db),
            "gaps": records(db, _sql("gaps")),
            "refreshes": records(db, _sql("refreshes")),
            "map": playlist_map(db),
            "comparison": comparison_tables(db),
            "audits": audit_sections(db, home.settings.audit),
            "captions": records(db, _sql("captions"), current_run_id(home.store), MAX_CAPTIONS),
            "issues": records(db, _sql("issues"), MAX_ISSUES),
            **_model(home, db),
        }
    page = render_page(
        __package__,
        "report",
        **content,
        name=home.path.name,
        written_at=datetime.now(UTC),
        assets=assets,
        limits={"points": MAX_POINTS, "captions": MAX_CAPTIONS, "trusted": FEWEST_TO_TRUST},
        metrics=METRICS,
    )
    out = out or home.report_file
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, page)
    return out


def _sql(name: str) -> str:
    return sql_file(__name__, name)


def _funnel(db: DuckDBPyConnection) -> list[dict[str, Any]]:
    dropped = dict(db.execute("SELECT dropped_reason, count(*) FROM dataset GROUP BY 1").fetchall())
    left = sum(dropped.values())
    steps = [{"label": "All playlists", "left": left, "dropped": 0}] if left else []
    for reason, label in _DROPS.items():
        if steps and (reason in dropped or reason not in ("duplicate", "held_out_editor")):
            left -= dropped.get(reason, 0)
            steps.append({"label": label, "left": left, "dropped": dropped.get(reason, 0)})
    return steps


def _histograms(db: DuckDBPyConnection) -> list[dict[str, Any]]:
    return [
        {
            "name": row["source"],
            "tracks": charts.histogram(
                row["n_tracks"], row["kept"], [row["fewest_tracks"], row["most_tracks"]]
            ),
            "words": charts.histogram(row["n_words"], row["kept"], [row["most_words"]]),
        }
        for row in records(db, _sql("lengths"))
    ]


def _model(home: Home, db: DuckDBPyConnection) -> dict[str, Any]:
    try:
        run_id = current_run(home.store).id
    except LinernotesError:
        return {"run": None, "scores": []}
    [run] = records(
        db, "FROM stored.training_runs LEFT JOIN training_sets USING (training_set_id) WHERE run_id = ?", run_id
    )
    epochs = (
        db.sql("FROM training_epochs WHERE run_id = ? ORDER BY epoch", params=[run_id])
        .to_arrow_table()
        .to_pydict()
    )
    losses = {"train": epochs["train_loss"], "validation": epochs["validation_loss"]}
    scored = records(
        db,
        "FROM scores WHERE run_id = ? ORDER BY test_set != 'internal', test_set, part != 'full', part DESC",
        run_id,
    )
    return {
        "run": run,
        "loss": charts.curves(losses, run["best_epoch"]),
        "cider": charts.curves({"validation": epochs["validation_cider"]}, run["best_epoch"]),
        "scores": [
            {
                "test_set": test_set,
                "part": part,
                "n": count,
                "by_metric": {row["metric"]: row for row in rows},
            }
            for (test_set, part, count), rows in groupby(
                scored, lambda row: (row["test_set"], row["part"], row["n_playlists"])
            )
        ],
        "editors": records(db, _sql("editors"), run_id),
    }
