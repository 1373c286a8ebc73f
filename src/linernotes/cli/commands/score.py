"""`linernotes score`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, format_option, home_option, open_home
from linernotes.runtime.terminal import print_records


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--train", type=PATH, help="A table of training captions, in `caption`, for the metric `novel`."
)
@click.option("--markers/--no-markers", default=None, help="Score the two markers too, as the paper did.")
@click.option(
    "--bertscore-model", metavar="NAME", help='Default: that in the settings. "" leaves BERTScore out.'
)
@home_option
@format_option
def score(file: Path, train: Path | None, home: str | None, form: str, **flags: object) -> None:
    """Score a table with the columns `reference` and `prediction`, and test against a column `baseline`."""
    from linernotes.pipelines.scoring.file_scores import score_file

    settings = open_home(home).settings
    given = {name: flag for name, flag in flags.items() if flag is not None}
    options = settings.scoring.model_copy(update=given)
    print_records(score_file(file, train, options, settings.training.device), form)
