"""`linernotes demo`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import folder


@click.command()
@click.option("--home", type=folder, metavar="DIR", help="Default: $LINERNOTES_HOME, else ./linernotes-demo.")
def demo(home: Path | None) -> None:
    """Run the whole graph on a small synthetic catalogue."""
    from linernotes.demo.tour import run_demo

    run_demo(home)
