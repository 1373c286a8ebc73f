"""`linernotes export`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, home_option, open_home
from linernotes.errors import LinernotesError


@click.command()
@click.argument("file", type=PATH)
@home_option
def export(file: Path, home: str | None) -> None:
    """Write a self-contained DuckDB FILE, with every view as a table."""
    from linernotes.warehouse import databases
    from linernotes.warehouse.leftovers import writing_outside

    store = open_home(home).store
    if file.suffix.lower() not in (".duckdb", ".db", ".ddb") or not file.parent.is_dir():
        raise LinernotesError(f"Cannot write {file}: name a .duckdb file in a folder that exists")
    if file.resolve() == store.layout.database:
        raise LinernotesError(f"{file} is the home's own database: name another file")
    with writing_outside(store.layout, file):
        databases.export(store.snapshot(), file)
    click.echo(f"Wrote {file}")
