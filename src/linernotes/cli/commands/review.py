"""`linernotes review`."""

import click

from linernotes.cli.shared_flags import home_option, host_option, port_option


@click.command()
@port_option(default=8001)
@host_option
@home_option
def review(port: int, host: str, home: str | None) -> None:
    """Serve the editor's desk: a page on which captions are approved, edited or rejected."""
    from linernotes.server.listening import serve_home

    serve_home(home, host, port, with_desk=True)
