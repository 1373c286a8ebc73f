"""`linernotes serve`."""

from contextlib import suppress
from pathlib import Path

import click

from linernotes.cli.shared_flags import home_option


@click.command()
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Any but loopback needs $LINERNOTES_SERVE_TOKEN.",
)
@home_option
def serve(port: int, host: str, home: Path | None) -> None:
    """Serve features, similar tracks, search and captions as JSON over HTTP."""
    from linernotes.home import locate_home
    from linernotes.server.listening import serve_home

    with suppress(KeyboardInterrupt):
        serve_home(locate_home(home), host, port)
