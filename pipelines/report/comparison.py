"""The comparison's tables, as the report and `linernotes compare` show them."""

from itertools import groupby
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.settings.model_kinds import KINDS, kind_of
from linernotes.warehouse.queries import records, sql_file

_NAMES_A_TABLE = ("test_set", "subset", "part")


def comparison_tables(db: DuckDBPyConnection) -> list[dict[str, Any]]:
    """A table for each test set, subset and part, with the models in the paper's order."""
    rows = records(db, sql_file(__name__, "comparison"))
    for row in rows:
        row["label"] = kind_of(row["model"]).label
        row["scores"] = {score["metric"]: score for score in row["scores"]}
        row["reads"] = _reads(row["model"], row["modalities"])
    order = [*KINDS, *sorted(row["model"] for row in rows)]  # a user's own come last
    return [
        table | {"rows": sorted(group, key=lambda row: order.index(row["model"]))}
        for table, group in groupby(rows, lambda row: {name: row[name] for name in _NAMES_A_TABLE})
    ]


def headline_rows(db: DuckDBPyConnection) -> list[dict[str, Any]]:
    """A row for each model and test set, with the CIDEr of the whole caption."""
    return [
        {
            **{name: row[name] for name in ("test_set", "subset", "model", "reads", "folds", "n_playlists")},
            "cider": cider["value"],
            **{name: cider[name] for name in ("low", "high", "playntell_value", "p_value")},
            "best_seconds": row["best_seconds"],
        }
        for table in comparison_tables(db)
        if table["part"] == "full"
        for row in table["rows"]
        if (cider := row["scores"].get("cider"))
    ]


def _reads(model: str, modalities: list[str]) -> str:
    if model in ("nn", "muscaps"):
        return "mean audio vector" if modalities == ["audio"] else "mean tag vector, for want of audio"
    if model == "rule":
        return "top artist and top tag"
    return ", ".join(modalities).replace("tracks", "track ids")
