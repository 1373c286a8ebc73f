"""`linernotes report`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, home_option, open_home
from linernotes.errors import LinernotesError


@click.command()
@click.option("--out", type=PATH, help="Default: reports/report.html in the home.")
@home_option
def report(out: Path | None, home: str | None) -> None:
    """Write the HTML report from what the home holds now, and print its path."""
    from linernotes.pipelines.asset_state.names import Names
    from linernotes.pipelines.dagster_instance.instance import open_instance
    from linernotes.pipelines.defs.reporting.assets import report_on

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise LinernotesError(f"Cannot write {out}: name an .html file")
    here = open_home(home)
    with open_instance(here) as instance:
        click.echo(report_on(here, instance, Names(), out))
