"""Turns the declarations into SQL for DuckDB: the tables' files, the public views and the macros."""

import glob
import re
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib import resources

import duckdb
from duckdb import DuckDBPyConnection

from linernotes.runtime.digest import digest
from linernotes.warehouse.queries import literal, scalar, sql_file
from linernotes.warehouse.schema import Column, Table, View
from linernotes.warehouse.tables import TABLES
from linernotes.warehouse.views import MACROS, VIEWS

_MEANS = ", ".join(f"avg(part[{at}])" for at in range(1, 257))
_COMMONEST_VERSION = (
    "(SELECT encoder_version FROM audio_embeddings GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1)"
)


def create_macros(
    db: DuckDBPyConnection, audio_version: str | None, changed: Sequence[Table] = TABLES
) -> None:
    """Creates or replaces the macros, with their comments. They compare one audio version's vectors.

    None takes the version with the most vectors, for a store that has no settings.
    """
    stored = db.sql("""SELECT view_name, rtrim(sql[instr(sql, ' AS ') + 4:], ';') FROM duckdb_views()
        WHERE schema_name = 'stored' AND database_name = current_database()""").fetchall()
    for macro in MACROS:
        body = _sql(macro.name, audio_version)
        if stored:  # an export has tables, which cost nothing until they are read
            body = re.sub(r"(\w+) /\* if needed \*/", lambda found: _if_needed(found[1]), body)
            # DuckDB looks for a macro's views in the caller's database, which is another if ours is attached.
            body = _with_its_views(body, audio_version)
            if not any(f"stored.{table.name}" in body for table in changed):
                continue
            read = [
                f"stored_{name} AS NOT MATERIALIZED ({sql})"
                for name, sql in stored
                if f"stored.{name}" in body
            ]
            body = f"WITH {', '.join(read)} FROM " + re.sub(r"\bstored\.", "stored_", body)
        parameters = ", ".join(f'"{name}"' for name in macro.parameters)
        db.execute(f"CREATE OR REPLACE MACRO {macro.name}({parameters}) AS TABLE {body}")
        db.execute(f"COMMENT ON MACRO TABLE {macro.name} IS {literal(macro.doc)}")


def add_comments(db: DuckDBPyConnection, kind: str, relations: Iterable[tuple[str, Table | View]]) -> None:
    """Sets the comments on the relations and their columns. `kind` is VIEW or TABLE."""
    for name, relation in relations:
        docs = {f"{kind} {name}": relation.doc}
        docs |= {f'COLUMN {name}."{column.name}"': column.doc for column in relation.columns}
        db.execute("; ".join(f"COMMENT ON {what} IS {literal(doc)}" for what, doc in docs.items()))


def version() -> str:
    """A digest of the tables, views and macros. When a release changes it, homes publish again."""
    macros = [_sql(macro.name) for macro in MACROS]
    return digest(repr(TABLES), repr(VIEWS), repr(MACROS), [_view_source(view) for view in VIEWS], macros)


def parquet_files(files: Sequence[str], by_name: bool = False) -> str:
    # A path may hold `*` or `=`, which DuckDB would read as a pattern or a partition.
    paths = ", ".join(literal(glob.escape(path)) for path in files)
    return f"read_parquet([{paths}], hive_partitioning = false, union_by_name = {by_name})"


def _selected(column: Column) -> str:
    # Times are plain UTC: a client needs ICU or pytz to read one that has a zone.
    name = f'"{column.name}"'
    return f"make_timestamp(epoch_us({name})) AS {name}" if column.type == "TIMESTAMP" else name


def read_files(db: DuckDBPyConnection, table: Table, files: Sequence[str]) -> str:
    nulls = {column.name: f'NULL::{column.type} AS "{column.name}"' for column in table.columns}
    if not files:
        return f"SELECT {', '.join(nulls.values())} WHERE false"
    # A column that a file lacks reads as null. A UNION would do, but large joins on one run out of memory.
    source, present = parquet_files(files, by_name=True), set(nulls)
    with suppress(duckdb.Error):  # a damaged file, which creating the view will name
        present = set(db.sql(f"FROM {source}").columns)
    selected = (
        _selected(column) if column.name in present else nulls[column.name] for column in table.columns
    )
    return f"SELECT {', '.join(selected)} FROM {source}"


def _sql(name: str, audio_version: str | None = None) -> str:
    """The text of `sql/<name>.sql`, with its gaps filled."""
    text = sql_file(__name__, name).replace("/* 256 × avg(part[i]) */", _MEANS)
    text = re.sub(r"\$(genres|junk|qualifiers)\b", lambda gap: _lexicon()[gap[1]], text)
    return text.replace("$audio_version", literal(audio_version) if audio_version else _COMMONEST_VERSION)


@cache
def _lexicon() -> dict[str, str]:
    """The profiles' lexicon as SQL constants, so that a client without our code knows the same genres."""
    folder = resources.files("linernotes") / "features" / "profiles" / "lexicon"
    *genres, toml = (
        (folder / name).read_text("utf-8") for name in ("genres.txt", "translations.txt", "words.toml")
    )
    words = tomllib.loads(toml)
    qualifiers = [words["fillers"], *map(str.lower, words["origins"]), *words["origins"].values()]
    return {
        "genres": literal("".join(genres)),
        "junk": literal(words["junk"].replace("\n", "")),
        "qualifiers": f"string_split({literal(' '.join(qualifiers))}, ' ')",
    }


def _if_needed(name: str) -> str:
    """A view as a subquery that reads no file while the macro's relation `needed` is empty.

    DuckDB computes a view's joins and windows even for a branch of a query that gives no rows.
    """
    return re.sub(r"stored\.\w+", r"(FROM \g<0> WHERE EXISTS (FROM needed))", _with_its_views(f"FROM {name}"))


def _with_its_views(query: str, audio_version: str | None = None) -> str:
    """A query as a subquery that defines each public view that it reads."""
    used: list[str] = []
    for view in reversed(VIEWS):
        if re.search(rf"(FROM|JOIN) {view.name}\b", " ".join([query, *used])):
            names = ", ".join(f'"{column.name}"' for column in view.columns)
            source = f"SELECT {names} FROM {_view_source(view, audio_version)}"
            used.insert(0, f"{view.name} AS NOT MATERIALIZED ({source})")
    return f"(WITH {', '.join(used)} FROM ({query}))"


@cache
def tables_behind(query: str) -> frozenset[str]:
    """The stored tables that a query reads, directly or through views."""
    return frozenset(re.findall(r"\bstored\.(\w+)", _with_its_views(query)))


def _view_source(view: View, audio_version: str | None = None) -> str:
    with suppress(FileNotFoundError):
        return f"({_sql(view.name, audio_version)})"
    return f"stored.{view.name}"


def view_body(db: DuckDBPyConnection, view: View, audio_version: str | None) -> str:
    selected = {column.name: f'"{column.name}"' for column in view.columns}
    if "dimensions" in selected:
        with suppress(duckdb.Error):  # a damaged file, which a query of this view will name
            lengths = scalar(
                db, f"SELECT list(DISTINCT dimensions) FROM stored.{view.name} WHERE dimensions > 0"
            )
            if len(lengths or ()) == 1:
                selected["embedding"] = f"embedding::FLOAT[{lengths[0]}] AS embedding"
    return f"SELECT {', '.join(selected.values())} FROM {_view_source(view, audio_version)}"
