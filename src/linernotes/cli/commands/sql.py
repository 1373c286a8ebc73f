"""`linernotes sql`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, format_option, home_option, open_home
from linernotes.errors import LinernotesError


@click.command()
@click.argument("query", required=False)
@click.option("--out", type=PATH, help="Write the result to a .csv, .json or .parquet file.")
@home_option
@format_option
def sql(query: str | None, out: Path | None, home: str | None, form: str) -> None:
    """Query the warehouse, read-only, with DuckDB's SQL. Without a QUERY, open a shell."""
    from linernotes.cli import sql_shell

    if out and not query:
        raise LinernotesError("--out needs a query")
    with sql_shell.open_database(open_home(home).store) as db:
        if query is None:
            if not sql_shell.shell(db, form):
                raise LinernotesError("A statement failed")
        elif out:
            sql_shell.save_query(db, query, out)
        else:
            sql_shell.print_query(db, query, form)
