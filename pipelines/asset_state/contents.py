"""What an asset holds: its rows, coverage, first rows and data version. The UI and `status` show these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from linernotes.home import Home
from linernotes.models.runs.registry import current_run_id
from linernotes.runtime.digest import digest
from linernotes.runtime.terminal import cell_text
from linernotes.warehouse.catalog import tables_behind
from linernotes.warehouse.checks import Rule
from linernotes.warehouse.memos import Memo, commits
from linernotes.warehouse.queries import records
from linernotes.warehouse.schema import Table

_PREVIEW_ROWS, _PREVIEW_CHARACTERS = 5, 120
# Reading these takes most of a scan, and a new vector has a new `stored_at` anyway.
_VECTORS = "('embedding', 'tag_probabilities', 'music')"


@dataclass(frozen=True)
class Rows:
    """Where an asset's rows are. Its SQL may use the variables `audio`, `tags` and `run`: see `ask`."""

    view: str
    preview: str
    """The select list of the preview."""
    previewed: str | None = None
    """What the preview reads, if the order matters or the view is slow to give its first rows."""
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
    also_writes: Sequence[Table] = ()
    """Tables that it shares, or that are not checked."""
    work: str | None = None
    """What the view `refreshes` calls its work with the services."""

    @property
    def relation(self) -> str:
        return f"{self.view} WHERE {self.where}"


def share(condition: str, relation: str) -> str:
    return f"(SELECT avg(({condition})::INT) FROM {relation})"


def ask(home: Home, query: str, as_text: bool = False) -> list[dict[str, Any]]:
    """The query's answer, which is kept until a table that it reads changes.

    The variables `audio`, `tags` and `run` name the encoders' versions and the current model's run.
    """
    layout, encoders = home.store.layout, home.encoders
    variables = {"audio": encoders.audio, "tags": encoders.tags, "run": current_run_id(home.store)}
    variables = {name: value for name, value in variables.items() if f"getvariable('{name}')" in query}
    memo = Memo(layout, digest(query), commits(layout, tables_behind(query)), variables, encoders.audio)
    if (answer := memo.read()) is None:
        with home.store.connect() as db:
            for name, value in variables.items():
                db.execute(f"SET VARIABLE {name} = ?", [value])
            answer = records(db, query)
        if as_text:
            answer = [{name: _cell(value) for name, value in row.items()} for row in answer]
        memo.write(answer)
    return answer


def _cell(value: Any) -> str:
    text = cell_text(value)
    return text if len(text) <= _PREVIEW_CHARACTERS else text[: _PREVIEW_CHARACTERS - 1] + "…"


def count(home: Home, rows: Rows) -> dict[str, Any]:
    """The number of rows and the coverage."""
    covered, of = rows.coverage or ("NULL", None)
    [counted] = ask(home, f"SELECT count(*) AS rows, {covered} AS coverage FROM {rows.relation}")
    return counted | {"coverage_of": of}


def first_rows(home: Home, rows: Rows) -> list[dict[str, Any]]:
    query = f"SELECT {rows.preview} FROM {rows.previewed or rows.relation} LIMIT {_PREVIEW_ROWS}"
    return ask(home, query, as_text=True)


def data_version(home: Home, rows: Rows) -> str:
    """A digest of the contents. Neither a run that stores nothing nor `maintain` changes it."""
    query = "SELECT sum(hash(each))::TEXT AS n FROM (SELECT COLUMNS(lambda c: c NOT IN {}) FROM {}) AS each"
    sums = (ask(home, query.format(_VECTORS, each)) for each in rows.versioned or [rows.relation])
    return digest([row["n"] and int(row["n"]) for [row] in sums])
