"""`linernotes serve`."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from linernotes.cli.shared_flags import home_option

Command = Callable[..., None]


def listening_options(usual_port: int) -> Callable[[Command], Command]:
    port = click.option(
        "--port",
        default=usual_port,
        show_default=True,
        type=click.IntRange(0, 65535),
        help="0 picks a free one.",
    )
    needs = "Any but loopback needs $LINERNOTES_SERVE_TOKEN."
    host = click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help=needs)
    return lambda command: port(host(home_option(command)))


def listen(port: int, host: str, home: Path | None, with_desk: bool = False) -> None:
    from linernotes.home import locate_home
    from linernotes.server.listening import serve_home

    with suppress(KeyboardInterrupt):
        serve_home(locate_home(home), host, port, with_desk)


@click.command()
@listening_options(8000)
def serve(port: int, host: str, home: Path | None) -> None:
    """Serve features, similar tracks, search and captions as JSON over HTTP."""
    listen(port, host, home)
