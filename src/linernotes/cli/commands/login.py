"""`linernotes login`."""

import click

from linernotes.cli.shared_flags import home_option, open_home


@click.command()
@home_option
def login(home: str | None) -> None:
    """Log in to Spotify, which shows a playlist's tracks only to a user. The token stays outside the home."""
    from linernotes.pipelines.sources.services.clients import Services

    def ask(address: str) -> str:
        click.echo(f"Open this in a browser, and agree:\n\n{address}\n")
        return click.prompt("Paste the address that it then goes to, even if that page does not load")

    click.echo(f"Logged in. The token is in {Services(open_home(home)).spotify.log_in(ask)}")
