"""Commands that read a home."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import print_records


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
        from linernotes.pipelines.refresh import service_check

        rows = service_check.check_services(open_home(home).services)
        faults = [
            f"{row['service']}: {row['detail']}" for row in rows if row["result"] in ("differs", "failed")
        ]
    else:
        from linernotes.pipelines.operations.alerts import post_new_problems
        from linernotes.pipelines.operations.instance import open_instance
        from linernotes.pipelines.operations.status import asset_status

        here = open_home(home)
        with open_instance(here) as instance:
            rows = asset_status(here, instance)
            post_new_problems(here, instance)  # so that it is heard of when the daemon itself is down
        faults = [row["failure"] for row in rows if strict and row["failure"]]
    print_records(rows, form)
    if faults:
        raise LinernotesError(faults[0])


@click.command()
@click.argument("query", required=False)
@click.option(
    "--out", type=click.Path(path_type=Path), help="Write the result to a .csv, .json or .parquet file."
)
@home_option
@format_option
def sql(query: str | None, out: Path | None, home: Path | None, form: str) -> None:
    """Query the warehouse, read-only, with DuckDB's SQL. Without a QUERY, open a shell."""
    from linernotes.cli import sql_shell as querying

    if out and not query:
        raise LinernotesError("--out needs a query")
    with querying.open_database(open_home(home).store) as db:
        if query is None:
            if not querying.shell(db, form):
                raise LinernotesError("A statement failed")
        elif out:
            querying.save_query(db, query, out)
        else:
            querying.print_query(db, query, form)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@home_option
def export(file: Path, home: Path | None) -> None:
    """Write a self-contained DuckDB FILE, with every view as a table."""
    from linernotes.warehouse import databases

    store = open_home(home).store
    if file.suffix.lower() not in (".duckdb", ".db", ".ddb") or not file.parent.is_dir():
        raise LinernotesError(f"Cannot write {file}: name a .duckdb file in a folder that exists")
    if file.resolve() == store.layout.database:
        raise LinernotesError(f"{file} is the home's own database: name another file")
    databases.export(store.snapshot(), file)
    click.echo(f"Wrote {file}")


@click.command()
@click.option("--out", type=click.Path(path_type=Path), help="Default: reports/report.html in the home.")
@home_option
def report(out: Path | None, home: Path | None) -> None:
    """Write the HTML report from what the home holds now, and print its path."""
    from linernotes.pipelines.operations.instance import open_instance
    from linernotes.pipelines.report.page import write_report

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise LinernotesError(f"Cannot write {out}: name an .html file")
    here = open_home(home)
    with open_instance(here) as instance:
        click.echo(write_report(here, instance, out))


COMMANDS = (status, sql, export, report)
