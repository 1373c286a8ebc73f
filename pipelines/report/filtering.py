"""What the dataset's filter kept, and why it dropped the rest. It reads the temporary table `standings`."""

import math
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.pipelines.report import charts
from linernotes.warehouse.queries import records, sql_file

_REASONS = {
    "no_description": "No description to learn from",
    "too_few_tracks": "Too few tracks",
    "too_many_tracks": "Too many tracks",
    "caption_too_long": "Caption too long",
    "duplicate": "A copy of another playlist",
    "held_out_editor": "By a held-out editor",
    "waiting": "Waiting for a run",
}


def filter_section(db: DuckDBPyConnection, most_listed: int) -> dict[str, Any]:
    """The number of playlists per reason, each dropped playlist, and each source's histograms."""
    counts = dict(db.sql("SELECT standing, count(*) FROM standings GROUP BY standing").fetchall())
    return {
        "reasons": {label: counts[reason] for reason, label in _REASONS.items() if reason in counts},
        "dropped": [
            row | {"reason": _REASONS[row["standing"]], "detail": _detail(row)}
            for row in records(db, sql_file(__name__, "dropped"), most_listed)
        ],
        "sources": [
            {
                "name": row["source"],
                "tracks": charts.histogram(
                    row["n_tracks"], row["kept"], [row["fewest_tracks"], row["most_tracks"]]
                ),
                "words": charts.histogram(row["n_words"], row["kept"], [row["most_words"]]),
            }
            for row in records(db, sql_file(__name__, "lengths"))
        ],
    }


def _detail(row: dict[str, Any]) -> str:
    """Sets a dropped playlist's own figure beside the limit that it broke."""
    match row["standing"]:
        case "too_few_tracks":
            return f"It has {row['n_tracks']:,}, and needs {max(1, math.ceil(row['fewest_tracks'])):,}."
        case "too_many_tracks":
            return f"It has {row['n_tracks']:,}, and the limit is {math.floor(row['most_tracks']):,}."
        case "caption_too_long":
            return f"It has {row['n_words']:,} words, and the limit is {math.floor(row['most_words']):,}."
        case "duplicate":
            return "With both in the dataset, the model would be tested on what it learned from."
    return "It may not train, since its editor is held out, and it may not test, as it is train_only."
