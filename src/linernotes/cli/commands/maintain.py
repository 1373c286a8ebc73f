"""`linernotes maintain`."""

import logging
from dataclasses import asdict

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import print_records

log = logging.getLogger("linernotes")


@click.command()
@click.option(
    "--keep-days",
    default=7,
    show_default=True,
    type=click.IntRange(0, 365),
    help="How long replaced files stay for open readers.",
)
@click.option("--set-aside", is_flag=True, help="Move damaged files to damaged/, giving up their rows.")
@click.option(
    "--history-days",
    type=click.IntRange(0, 36_500),
    help="Also delete Dagster's history of runs older than this.",
)
@home_option
@format_option
def maintain(keep_days: int, set_aside: bool, history_days: int | None, home: str | None, form: str) -> None:
    """Verify the tables and models, merge small files, and delete what nothing needs."""
    from linernotes.models.runs.integrity import damaged_models
    from linernotes.warehouse import maintenance

    opened = open_home(home)
    outcomes = maintenance.maintain(opened.store, keep_days, set_aside)
    print_records(
        [asdict(outcome) | {"problems": "; ".join(outcome.problems) or None} for outcome in outcomes], form
    )
    if history_days is not None:
        from linernotes.pipelines.dagster_instance.history import forget_runs

        log.info("Runs deleted from Dagster's history: %d", forget_runs(opened, history_days))
    problems = [
        *(problem for outcome in outcomes for problem in outcome.problems),
        *damaged_models(opened.path),
    ]
    for problem in problems[1:]:
        log.warning("%s", problem)
    if problems:
        raise LinernotesError(problems[0])
