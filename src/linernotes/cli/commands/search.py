"""`linernotes search`."""

import click

from linernotes.cli.shared_flags import format_option, home_option
from linernotes.runtime.terminal import print_records


@click.command()
@click.argument("text")
@click.option("-k", default=10, show_default=True, type=click.IntRange(min=1), help="How many playlists.")
@home_option
@format_option
def search(text: str, k: int, home: str | None, form: str) -> None:
    """Find playlists by meaning, such as "rainy sunday jazz", also those without a description."""
    from linernotes.features.search.searcher import Searcher
    from linernotes.home import Home

    print_records(Searcher(Home(home).store).search(text, k).to_pylist(), form)
