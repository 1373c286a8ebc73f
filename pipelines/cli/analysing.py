"""Commands that read a home."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from pipelines.cli.options import format_option, home_option, open_home
from pipelines.cli.output import print_records, print_rows
from warehouse.errors import LinernotesError

_ROWS_PER_FETCH = 2048


@click.command()
@click.option(
    "--strict", is_flag=True, help="Exit non-zero if an asset or a refresh has failed or is overdue."
)
@click.option(
    "--check-services", is_flag=True, help="Instead, make one call of each kind to each enabled service."
)
@home_option
@format_option
def status(strict: bool, check_services: bool, home: Path | None, form: str) -> None:
    """Show rows, coverage, freshness and failures per asset."""
    if check_services:
        from pipelines.refresh import service_check

        rows = service_check.check_services(open_home(home).services)
        faults = [
            f"{row['service']}: {row['detail']}" for row in rows if row["result"] in ("differs", "failed")
        ]
    else:
        from pipelines.status import asset_status

        rows = asset_status(open_home(home))
        faults = [row["failure"] for row in rows if strict and row["failure"]]
    print_records(rows, form)
    if faults:
        raise LinernotesError(faults[0])


@click.command()
@click.argument("query")
@home_option
@format_option
def sql(query: str, home: Path | None, form: str) -> None:
    """Query the warehouse with DuckDB's SQL. It is opened read-only."""
    import duckdb

    def rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
        while batch := result.fetchmany(_ROWS_PER_FETCH):
            yield from batch

    try:
        with duckdb.connect(open_home(home).store.layout.database, read_only=True) as db:
            db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            if (result := db.execute(query)) and result.description:
                print_rows([column[0] for column in result.description], rows(result), form)
    except duckdb.Error as error:
        raise LinernotesError(" ".join(str(error).partition("\n\nLINE")[0].split())) from error


COMMANDS = (status, sql)
