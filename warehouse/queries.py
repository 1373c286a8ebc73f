"""Running SQL and getting plain values back."""

from functools import cache
from importlib.resources import files
from typing import Any

from duckdb import DuckDBPyConnection


@cache
def sql_file(module: str, name: str) -> str:
    """The text of `sql/<name>.sql` beside a module."""
    return (files(module.rpartition(".")[0]) / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def literal(text: str) -> str:
    """Quotes text for SQL, where DuckDB takes no parameter, as in a view's body."""
    return "'" + text.replace("'", "''") + "'"


def scalar(db: DuckDBPyConnection, query: str, *parameters: object) -> Any:
    rows = db.execute(query, parameters).fetchall()
    return rows[0][0] if rows else None


def records(db: DuckDBPyConnection, query: str, *parameters: object) -> list[dict[str, Any]]:
    return db.sql(query, params=parameters or None).to_arrow_table().to_pylist()
