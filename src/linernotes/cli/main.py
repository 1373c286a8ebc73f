"""The entry point. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import logging
import sys
from pkgutil import iter_modules, resolve_name
from typing import Any

import click

from linernotes.cli import commands
from linernotes.runtime.causes import is_interruption, plain_cause
from linernotes.runtime.terminal import printable

_INTERRUPTED_STATUS = 130


class _PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Exception, KeyboardInterrupt) as error:
            if not (cause := plain_cause(error)):
                raise
            shown = click.ClickException(printable(cause))
            if is_interruption(error):
                shown.exit_code = _INTERRUPTED_STATUS  # type: ignore[misc]
            raise shown from error


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


_COMMANDS = [
    resolve_name(f"{commands.__name__}.{file.name}:{file.name}") for file in iter_modules(commands.__path__)
]


@click.group(cls=_PlainErrors, commands=_COMMANDS)
@click.version_option(package_name="linernotes")
def main() -> None:
    """A pipeline and feature store that learns to write playlist titles and descriptions."""
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(50_000)  # or the collector keeps walking the objects of Dagster and torch
    atexit.register(gc.freeze)  # its last walks, as Python exits, take a second
    log = logging.getLogger("linernotes")
    log.handlers, log.propagate = [_StandardError()], False
    log.setLevel(logging.INFO)
