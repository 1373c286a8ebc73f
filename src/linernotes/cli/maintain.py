"""`linernotes maintain`."""

from dataclasses import asdict
from pathlib import Path

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import print_records


@click.command()
@click.option(
    "--keep-days",
    default=7,
    show_default=True,
    type=click.IntRange(0, 365),
    help="How long replaced files stay for open readers.",
)
@click.option("--set-aside", is_flag=True, help="Move damaged files to damaged/, giving up their rows.")
@home_option
@format_option
def maintain(keep_days: int, set_aside: bool, home: Path | None, form: str) -> None:
    """Verify, compact and vacuum the tables, keeping all that a training run needs."""
    from linernotes.warehouse import maintenance

    outcomes = maintenance.maintain(open_home(home).store, keep_days, set_aside)
    print_records(
        [asdict(outcome) | {"problems": "; ".join(outcome.problems) or None} for outcome in outcomes], form
    )
    if problems := [problem for outcome in outcomes for problem in outcome.problems]:
        raise LinernotesError(problems[0])
