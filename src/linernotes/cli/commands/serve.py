"""`linernotes serve`."""

import click

from linernotes.cli.shared_flags import home_option, host_option, port_option


@click.command()
@port_option(default=8000)
@host_option
@home_option
def serve(port: int, host: str, home: str | None) -> None:
    """Serve features, similar tracks, search and captions as JSON over HTTP."""
    from linernotes.server.listening import serve_home

    serve_home(home, host, port)
