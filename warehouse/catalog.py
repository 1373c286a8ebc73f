"""Turns the declarations into DuckDB views: `stored.<table>` over Parquet files, and the public ones."""

import glob
from collections.abc import Mapping, Sequence
from contextlib import suppress

import pyarrow as pa
from duckdb import DuckDBPyConnection

from warehouse.digest import digest
from warehouse.queries import literal, scalar, sql_file
from warehouse.schema import Table, View
from warehouse.tables import TABLES
from warehouse.views import VIEWS


def create_views(
    db: DuckDBPyConnection, files: Mapping[str, Sequence[str]], unsaved: Mapping[Table, pa.Table]
) -> None:
    db.execute("CREATE SCHEMA stored")
    for table in TABLES:
        body = _read_files(table, files.get(table.name, ()))
        if table in unsaved:
            db.register(f"unsaved_{table.name}", unsaved[table])
            body += f" UNION ALL SELECT {_select_list(table)} FROM unsaved_{table.name}"
        db.execute(f"CREATE VIEW stored.{table.name} AS {body}")
    for view in VIEWS:
        db.execute(f"CREATE VIEW {view.name} AS {_view_body(db, view)}")


def add_comments(db: DuckDBPyConnection) -> None:
    relations: list[tuple[str, Table | View]] = [(f"stored.{table.name}", table) for table in TABLES]
    relations += [(view.name, view) for view in VIEWS]
    for name, relation in relations:
        db.execute(f"COMMENT ON VIEW {name} IS {literal(relation.doc)}")
        for column in relation.columns:
            db.execute(f'COMMENT ON COLUMN {name}."{column.name}" IS {literal(column.doc)}')


def version() -> str:
    """Changes when a release changes the views, so that homes publish them again."""
    return digest(repr(TABLES), repr(VIEWS), [_view_source(view) for view in VIEWS])


def _select_list(table: Table) -> str:
    # Times are plain UTC: a client needs ICU or pytz to read one that has a zone.
    return ", ".join(
        f'make_timestamp(epoch_us("{c.name}")) AS "{c.name}"' if c.type == "TIMESTAMP" else f'"{c.name}"'
        for c in table.columns
    )


def _read_files(table: Table, files: Sequence[str]) -> str:
    if not files:
        nulls = ", ".join(f'NULL::{column.type} AS "{column.name}"' for column in table.columns)
        return f"SELECT {nulls} WHERE false"
    # A home's path may hold `*` or `=`, which DuckDB would read as a pattern or a partition.
    paths = ", ".join(literal(glob.escape(path)) for path in files)
    return f"SELECT {_select_list(table)} FROM read_parquet([{paths}], hive_partitioning = false)"


def _view_source(view: View) -> str:
    with suppress(FileNotFoundError):
        return f"({sql_file('warehouse', view.name)})"
    return f"stored.{view.name}"


def _view_body(db: DuckDBPyConnection, view: View) -> str:
    selected = {column.name: f'"{column.name}"' for column in view.columns}
    if "dimensions" in selected:
        lengths = (
            scalar(db, f"SELECT list(DISTINCT dimensions) FROM stored.{view.name} WHERE dimensions > 0") or []
        )
        if len(lengths) == 1:
            selected["embedding"] = f"embedding::FLOAT[{lengths[0]}] AS embedding"
    return f"SELECT {', '.join(selected.values())} FROM {_view_source(view)}"
