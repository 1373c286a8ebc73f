"""Sets the figures of PlayNTell's paper beside ours. They hold for the authors' data alone."""

import tomllib
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.pipelines.report.comparison import comparison_tables

PAPER = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def paper_rows(db: DuckDBPyConnection) -> list[dict[str, Any]]:
    """A row for each figure of the paper, and each other model's CIDEr. Only the release gets any."""
    sizes = db.sql("SELECT source, count(*) FROM dataset WHERE split IS NOT NULL GROUP BY source").fetchall()
    if dict(sizes) != PAPER["playlists"]:
        return []
    return [
        {"test_set": table["test_set"], "model": row["model"], "metric": metric, "paper": paper}
        | {name: row["scores"].get(metric, {}).get(name) for name in ("value", "low", "high", "p_value")}
        for table in comparison_tables(db)
        if (table["subset"], table["part"]) == ("all", "full")
        for row in table["rows"]
        for metric, paper in PAPER.get(table["test_set"], {}).get(row["model"], {"cider": None}).items()
    ]
