"""Commands that judge captions."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import print_records

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("file", type=_FILE)
@click.option(
    "--train", type=_FILE, help="A table of training captions, in `caption`, for the metric `novel`."
)
@click.option("--markers/--no-markers", default=None, help="Score the two markers too, as the paper did.")
@click.option(
    "--bertscore-model", metavar="NAME", help='Default: that in the settings. "" leaves BERTScore out.'
)
@home_option
@format_option
def score(
    file: Path,
    train: Path | None,
    markers: bool | None,
    bertscore_model: str | None,
    home: Path | None,
    form: str,
) -> None:
    """Score a table with the columns `reference` and `prediction`, and test against a column `baseline`."""
    from linernotes.pipelines.on_request.file_scores import score_file

    settings = open_home(home).settings
    flags = {"markers": markers, "bertscore_model": bertscore_model}
    options = settings.scoring.model_copy(
        update={name: flag for name, flag in flags.items() if flag is not None}
    )
    print_records(score_file(file, train, options, settings.training.device), form)


@click.command()
@home_option
@format_option
def compare(home: Path | None, form: str) -> None:
    """Train the models under [comparison] on the same folds, score them, and write the report."""
    from linernotes.pipelines.defs.launching import run_comparison
    from linernotes.pipelines.report.comparison import headline_rows
    from linernotes.pipelines.report.page import default_path

    here = open_home(home)
    run_comparison(here)
    with here.store.connect() as db:
        print_records(headline_rows(db), form)
    click.echo(f"Every metric is in `comparison_scores` and in {default_path(here)}", err=True)


@click.command()
@click.argument("answers", nargs=-1, type=_FILE)
@click.option("--out", type=_FILE, help="The survey to write. Default: reports/survey.html in the home.")
@click.option(
    "--playlists", default=20, show_default=True, type=click.IntRange(1, 500), help="How many to rate."
)
@click.option("--seed", default=0, show_default=True, help="Draws the playlists and orders the captions.")
@click.option(
    "--against", metavar="AUTHOR", help="The other side of the tests. Default: playntell, else editor."
)
@home_option
@format_option
def study(
    answers: tuple[Path, ...],
    out: Path | None,
    playlists: int,
    seed: int,
    against: str | None,
    home: Path | None,
    form: str,
) -> None:
    """Write the blind rating survey and print its path, or summarise the raters' ANSWERS files."""
    from linernotes.pipelines.study.answers import summarise_answers
    from linernotes.pipelines.study.survey import write_survey

    if out and (answers or out.suffix.lower() not in (".html", ".htm")):
        raise LinernotesError("--out names the .html file of a new survey, and goes without answers")
    here = open_home(home)
    if answers:
        print_records(summarise_answers(here, answers, against), form)
    else:
        out = out or here.path / "reports" / "survey.html"
        write_survey(here, out, playlists, seed)
        click.echo(out)


COMMANDS = (score, compare, study)
