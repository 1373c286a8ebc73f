"""The entry point. Commands import what they need when they run, so that `--help` is quick."""

import gc
import logging
import re
import sys
from typing import Any

import click

from linernotes.cli import analysing, auditing, captioning, judging, running
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import one_line, printable

# Delta, DuckDB, SQLite and safetensors each wrap the system's error in one of their own.
_DISK_FULL = re.compile("No space left on device|disk is full|Disk quota exceeded")
# DuckDB does not always say which file it could not read.
_DAMAGED = re.compile(r"TProtocolException|don't know what type|(?:Error|Exception): .*/tables/\w+/part-")


class _PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if cause := _plain_cause(error):
                raise click.ClickException(printable(cause)) from error
            raise


def _plain_cause(error: Exception) -> str | None:
    """None for a bug, whose traceback is wanted."""
    if _DISK_FULL.search(str(error)):
        return f"The disk is full: free some space and try again ({one_line(error)[:300]})"
    if "disk I/O error" in str(error):  # all that SQLite says if it has no room for its journal
        return "The disk is full or failing: Dagster's history in the home cannot be written"
    if _DAMAGED.search(str(error)) and "linernotes maintain" not in str(error):
        return f"{one_line(error)}. A stored file may be damaged: `linernotes maintain` finds it"
    expected = isinstance(error, LinernotesError | OSError) or "duckdb" in type(error).__module__
    return one_line(error) if expected and not isinstance(error, BrokenPipeError) else None


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


@click.group(cls=_PlainErrors)
@click.version_option(package_name="linernotes")
def main() -> None:
    """A pipeline and feature store that learns to write playlist titles and descriptions."""
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(50_000)  # or the collector keeps walking the objects of Dagster and torch
    log = logging.getLogger("linernotes")
    log.handlers, log.propagate = [_StandardError()], False
    log.setLevel(logging.INFO)


for module in (running, analysing, captioning, judging, auditing):
    for command in module.COMMANDS:
        main.add_command(command)
