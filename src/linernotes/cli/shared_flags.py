"""Options that commands share."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import FORMATS

if TYPE_CHECKING:
    from linernotes.home import Home

PATH = click.Path(path_type=Path)


def folder(name: str) -> str:
    if not name:  # as from a variable that is not set. It would mean this folder
        raise ValueError("it is empty")
    return name


home_option = click.option(
    "--home",
    type=folder,
    metavar="DIR",
    help="The folder that holds all state. Default: $LINERNOTES_HOME, else ./linernotes-home.",
)
format_option = click.option(
    "--format", "form", type=click.Choice(FORMATS), default="table", show_default=True
)
port_option = partial(
    click.option, "--port", show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one."
)
_NEEDS_TOKEN = "Any but loopback needs $LINERNOTES_SERVE_TOKEN."
host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help=_NEEDS_TOKEN
)


def open_home(path: str | None, to_write: bool = False) -> "Home":
    """Opens the home, finishes a deletion that was killed, and publishes the views in case it has moved."""
    from linernotes.home import DELETING_FILE, Home

    home = Home(path)
    if to_write and not home.store.is_writable:
        raise LinernotesError(f"{home.path} is read-only")
    if (home.path / DELETING_FILE).exists() and home.store.is_writable:
        from linernotes.pipelines.dagster_instance.deletions import finish_deleting

        try:
            finish_deleting(home)
        except LinernotesError as fault:  # or `maintain` could not mend what stops it
            logging.getLogger("linernotes").warning("The deletion is still unfinished: %s", fault)
    home.store.publish()
    return home
