"""`linernotes review`."""

from pathlib import Path

import click

from linernotes.cli.serve import listen, listening_options


@click.command()
@listening_options(8001)
def review(port: int, host: str, home: Path | None) -> None:
    """Serve the editor's desk: a page on which captions are approved, edited or rejected."""
    listen(port, host, home, with_desk=True)
