"""The entry point. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import logging
import sys
from typing import Any

import click

from linernotes.cli.audit import audit
from linernotes.cli.caption import caption
from linernotes.cli.compare import compare
from linernotes.cli.delete import delete
from linernotes.cli.demo import demo
from linernotes.cli.embed import embed
from linernotes.cli.export import export
from linernotes.cli.import_ import import_files
from linernotes.cli.init import init
from linernotes.cli.login import login
from linernotes.cli.maintain import maintain
from linernotes.cli.model import model
from linernotes.cli.report import report
from linernotes.cli.review import review
from linernotes.cli.run import run
from linernotes.cli.score import score
from linernotes.cli.search import search
from linernotes.cli.serve import serve
from linernotes.cli.sql import sql
from linernotes.cli.status import status
from linernotes.cli.study import study
from linernotes.cli.ui import ui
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
    audit,
    caption,
    compare,
    delete,
    demo,
    embed,
    export,
    import_files,
    init,
    login,
    maintain,
    model,
    report,
    review,
    run,
    score,
    search,
    serve,
    sql,
    status,
    study,
    ui,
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
