"""Runs a user's SQL: one query, into a file, or in a shell."""

import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import duckdb

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import replacing
from linernotes.runtime.causes import one_line
from linernotes.runtime.interrupts import interruptibly
from linernotes.runtime.terminal import print_rows
from linernotes.warehouse.store import Store

_ROWS_PER_FETCH = 2048
_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.S)
_COMMENTS = re.compile(r"--[^\n]*|/\*.*?\*/", re.S)
_HELP = (
    "End a statement with `;`. `.tables` lists the views, `.describe VIEW` their columns, and `.quit` leaves."
)
_TABLES = """SELECT view_name AS name, comment FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal
    UNION ALL SELECT function_name || '(' || array_to_string(parameters, ', ') || ')', comment
    FROM duckdb_functions() WHERE function_type = 'table_macro' AND NOT internal ORDER BY name"""
_DESCRIBE = """SELECT column_name, data_type, comment FROM duckdb_columns()
    WHERE schema_name = 'main' AND table_name = ? ORDER BY column_index"""


def open_database(store: Store) -> duckdb.DuckDBPyConnection:
    try:
        return store.layout.storage.connect(store.publish())
    except duckdb.Error:  # a client that may write holds it, and a new file is free of its lock
        return store.layout.storage.connect(store.publish(force=True))


def print_query(db: duckdb.DuckDBPyConnection, query: str, form: str, *parameters: object) -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        while batch := interruptibly(db, db.fetchmany, _ROWS_PER_FETCH):
            yield from batch

    if interruptibly(db, db.execute, query, parameters) and db.description:
        try:
            print_rows([column[0] for column in db.description], rows(), form)
        finally:
            db.abort()


def save_query(db: duckdb.DuckDBPyConnection, query: str, out: Path) -> None:
    form = out.suffix.lower().removeprefix(".")
    if form not in ("csv", "json", "parquet") or not out.parent.is_dir():
        raise LinernotesError(
            f"Cannot write {out}: name a .csv, .json or .parquet file in a folder that exists"
        )
    with replacing(out) as scratch:
        if form == "parquet":
            if (result := interruptibly(db, db.sql, query)) is None:
                raise LinernotesError("The query gives no rows to write")
            interruptibly(db, result.write_parquet, str(scratch))
        else:
            # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark.
            encoding = "utf-8-sig" if form == "csv" else "utf-8"
            with scratch.open("w", encoding=encoding, newline="") as file, redirect_stdout(file):
                print_query(db, query, form)


def shell(db: duckdb.DuckDBPyConnection, form: str) -> bool:
    """Reads statements until the input ends. Returns False if one failed in a piped script."""
    if interactive := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 - gives `input` its editing keys and history
        print(_HELP, file=sys.stderr)
    succeeded = True
    for statement in _statements(interactive):
        command, _, argument = statement.rstrip(";").partition(" ")
        try:
            if command in (".quit", ".exit"):
                break
            if command == ".tables":
                print_query(db, _TABLES, form)
            elif command == ".describe":
                print_query(db, _DESCRIBE, form, argument.strip())
            elif command.startswith("."):
                print(_HELP, file=sys.stderr)
            else:
                for part in db.extract_statements(statement):
                    print_query(db, part.query, form)
        except (duckdb.Error, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) and not interactive:
                raise  # Ctrl-C stops the whole script
            print(f"Error: {one_line(error)}", file=sys.stderr)
            succeeded = False
    return succeeded or interactive


def _statements(interactive: bool) -> Iterator[str]:
    pending = ""
    while True:
        try:
            pending += input(("       ...> " if pending else "linernotes> ") if interactive else "") + "\n"
        except KeyboardInterrupt:
            print(file=sys.stderr)
            pending = ""
        except EOFError:
            break
        if not _COMMENTS.sub("", pending).strip():
            pending = ""
        elif pending.lstrip().startswith(".") or _is_complete(pending):
            yield pending.strip()
            pending = ""
    if pending.strip():
        yield pending


def _is_complete(text: str) -> bool:
    """Whether the text ends in a `;` that is not inside quotes or a comment."""
    bare = _QUOTED_OR_COMMENT.sub("", text)
    return bare.rstrip().endswith(";") and not {"'", '"'} & set(bare)
