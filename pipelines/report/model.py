"""The current model's training run, learning curves and scores, as the report shows them."""

from collections import defaultdict
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.models.captioners.stored_files import is_finished
from linernotes.models.runs.registry import folder_of
from linernotes.pipelines.report import charts
from linernotes.pipelines.report.score_summary import Score, summarise_scores
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.store import Store


def model_section(store: Store, db: DuckDBPyConnection, run_id: str) -> dict[str, Any]:
    """The report's section on a run. It reads only the tables, so a run whose folder is gone is shown."""
    query = "FROM stored.training_runs LEFT JOIN training_sets USING (training_set_id) WHERE run_id = ?"
    if not (runs := records(db, query, run_id)):
        return {"run": None, "tests": {}, "summary": None}
    run: dict[str, Any] = runs[0] | {"is_gone": not is_finished(folder_of(store, run_id))}
    epochs = records(db, "FROM training_epochs WHERE run_id = ? ORDER BY epoch", run_id)

    def curves(**columns: str) -> charts.Curves | None:
        series = {name: [epoch[column] for epoch in epochs] for name, column in columns.items()}
        return charts.curves(series, run["best_epoch"]) if epochs else None

    tests = _scores(db, run_id)
    return {
        "run": run,
        "loss": curves(train="train_loss", validation="validation_loss"),
        "cider": curves(validation="validation_cider"),
        "tests": tests,
        "summary": summarise_scores(run["model"], next(iter(tests.values()))["full"]) if tests else None,
        "editors": records(db, sql_file(__name__, "editors"), run_id),
    }


def _scores(db: DuckDBPyConnection, run_id: str) -> dict[str, dict[str, dict[str, Score]]]:
    """A run's scores by test set, view and metric.

    A view is a part of the caption, or the "artist" or "other" playlists.
    """
    tests: dict[str, dict[str, dict[str, Score]]] = defaultdict(lambda: defaultdict(dict))
    query = "FROM scores WHERE run_id = ? ORDER BY test_set != 'internal', test_set"
    for score in records(db, query, run_id):
        views, total, artists = tests[score["test_set"]], score["n_playlists"], score["n_artist_playlists"]
        views[score["part"]][score["metric"]] = score
        if score["part"] == "full" and artists and artists < total:
            for subset, count in (("artist", artists), ("other", total - artists)):
                if score[f"{subset}_value"] is not None:
                    views[subset][score["metric"]] = dict.fromkeys(("low", "high")) | {
                        "metric": score["metric"],
                        "n_playlists": count,
                        **{name: score[f"{subset}_{name}"] for name in ("value", "rule_value", "p_value")},
                    }
    return {test_set: dict(views) for test_set, views in tests.items()}
