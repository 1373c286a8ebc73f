"""What an asset holds: its rows, coverage, first rows and data version. The UI and `status` show these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.home import Home
from linernotes.models.runs.registry import current_run_id
from linernotes.runtime.digest import digest
from linernotes.warehouse.checks import Rule
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.schema import Table

_PREVIEW_ROWS = 5
# Reading these takes most of a scan, and a new vector has a new `stored_at` anyway.
_VECTORS = "('embedding', 'tag_probabilities', 'music')"


@dataclass(frozen=True)
class Rows:
    """Where an asset's rows are. Its SQL may use the variables `audio`, `tags` and `run`: see `connect`."""

    view: str
    preview: str
    """The select list of the preview."""
    order: str | None = None
    """Which rows it shows first, if that matters."""
    where: str = "true"
    of: str | None = None
    """Which of the view's rows these are, in words, if that is not plain."""
    coverage: tuple[str, str] | None = None
    """An SQL expression for the share of its work that is done, and what that is a share of."""
    versioned: tuple[str, ...] = ()
    """The relations whose contents make the data version, if not the rows themselves."""
    tables: Sequence[Table] = ()
    """Those that it writes. Each must have unique keys."""
    rules: Sequence[Rule] = ()
    """Further rules for those tables."""
    work: str | None = None
    """What the view `refreshes` calls its work with the services."""

    @property
    def relation(self) -> str:
        return f"{self.view} WHERE {self.where}"


def share(condition: str, relation: str) -> str:
    return f"(SELECT avg(({condition})::INT) FROM {relation})"


def connect(home: Home) -> DuckDBPyConnection:
    """A connection whose variables name the encoders' versions and the current model's run."""
    db = home.store.connect()
    current = {"audio": home.encoders.audio, "tags": home.encoders.tags, "run": current_run_id(home.store)}
    for name, value in current.items():
        db.execute(f"SET VARIABLE {name} = ?", [value])
    return db


def count(db: DuckDBPyConnection, rows: Rows) -> dict[str, Any]:
    """The number of rows and the coverage."""
    covered, of = rows.coverage or ("NULL", None)
    [counted] = records(db, f"SELECT count(*) AS rows, {covered} AS coverage FROM {rows.relation}")
    return counted | {"coverage_of": of}


def first_rows(db: DuckDBPyConnection, rows: Rows) -> list[dict[str, Any]]:
    order = f"ORDER BY {rows.order}" if rows.order else ""
    return records(db, f"SELECT {rows.preview} FROM {rows.relation} {order} LIMIT {_PREVIEW_ROWS}")


def data_version(db: DuckDBPyConnection, rows: Rows) -> str:
    """A digest of the contents. Neither a run that stores nothing nor `maintain` changes it."""
    query = "SELECT sum(hash(each)) FROM (SELECT COLUMNS(lambda c: c NOT IN {}) FROM {}) AS each"
    return digest([scalar(db, query.format(_VECTORS, each)) for each in rows.versioned or [rows.relation]])


def describe(home: Home, rows: Rows) -> tuple[dict[str, Any], str]:
    """The rows' metadata and data version."""
    with connect(home) as db:
        return {"dagster/row_count": count(db, rows)["rows"]}, data_version(db, rows)
