"""The entry point. Commands import what they need when they run, so that `--help` is quick."""

import logging
import sys
from typing import Any

import click

from pipelines.cli import analysing, captioning, running
from pipelines.cli.output import printable
from warehouse.errors import LinernotesError


class _PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (LinernotesError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


@click.group(cls=_PlainErrors)
@click.version_option(package_name="linernotes")
def main() -> None:
    """A pipeline and feature store that learns to write playlist titles and descriptions."""
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("linernotes")
    log.handlers, log.propagate = [_StandardError()], False
    log.setLevel(logging.INFO)


for command in (*running.COMMANDS, *analysing.COMMANDS, *captioning.COMMANDS):
    main.add_command(command)
