"""`linernotes delete`."""

import sys

import click

from linernotes.cli.shared_flags import home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import printable

_CHOICES = [
    {"playlist"},
    {"playlist", "source"},
    {"source"},
    {"track"},
    {"tag"},
    {"tag", "track"},
    {"tag", "artist"},
]


@click.command()
@click.option("--playlist", metavar="ID", help="A playlist, in every source unless --source names one.")
@click.option("--track", metavar="ID", help="A track, from every playlist.")
@click.option("--source", metavar="NAME", help="All playlists of a source.")
@click.option("--tag", metavar="TAG", help="A tag, from every track unless --track or --artist narrows it.")
@click.option("--artist", metavar="NAME", help="With --tag: only from this artist and their tracks.")
@click.option("--purge", is_flag=True, help="Also erase its text from every file of the home, for good.")
@home_option
def delete(purge: bool, home: str | None, **named: str | None) -> None:
    """Remove a playlist, a track, a source or a tag. A refresh does not bring it back."""
    given = {name: value for name, value in named.items() if value is not None}
    if set(given) not in _CHOICES or not all(value.strip() for value in given.values()):
        raise LinernotesError(
            "Name one --playlist, --track, --source or --tag. --tag narrows with --track or --artist"
        )
    if purge and "tag" in given and len(given) > 1:
        raise LinernotesError("--purge erases a tag everywhere: leave out --track and --artist")
    from linernotes.pipelines.dagster_instance.deletions import delete_from
    from linernotes.pipelines.deleting.plan import Plan

    def agree(planned: Plan) -> None:
        click.echo(printable(f"This {'purges' if purge else 'deletes'} {planned.summary}."))
        if sys.stdin.isatty():
            click.confirm("Go on?", abort=True)

    delete_from(open_home(home), given, purge, agree)
    click.echo("Done. The next run remakes the profiles and suggestions that it touched.")
