"""`linernotes caption`."""

from typing import Any

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.runtime.terminal import print_records


@click.command()
@click.argument("request", metavar="INPUT")
@click.option(
    "-n", "count", default=1, show_default=True, type=click.IntRange(1, 20), help="Different captions each."
)
@click.option("--style", metavar="NAME", help="Write like this `owner` of training playlists.")
@click.option("--title", metavar="TEXT", help="Keep this title, and write the description for it.")
@click.option("--hint", metavar="TEXT", help='What it is for, or what to stress, such as "for a long run".')
@click.option("--language", metavar="CODE", help="Such as fr. Any but en needs a language model.")
@home_option
@format_option
def caption(request: str, home: str | None, form: str, **wishes: Any) -> None:
    """Write a title and description for a playlist file, a folder of audio, a stored id or a Deezer link.

    With `-` as INPUT, it reads lines of "artist - title" from standard input.
    """
    from linernotes.pipelines.captioning.new_captions import Wishes, caption_request

    print_records(caption_request(open_home(home), request, Wishes(**wishes)), form)
