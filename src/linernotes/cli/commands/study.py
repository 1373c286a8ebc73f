"""`linernotes study`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import print_records


@click.command()
@click.argument("answers", nargs=-1, type=PATH)
@click.option("--out", type=PATH, help="The survey to write. Default: reports/survey.html in the home.")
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
    home: str | None,
    form: str,
) -> None:
    """Write the blind rating survey and print its path, or summarise the raters' ANSWERS files."""
    from linernotes.pipelines.html_pages.writing import place_for
    from linernotes.pipelines.study.answers import summarise_answers
    from linernotes.pipelines.study.survey import write_survey

    if out and (answers or out.suffix.lower() not in (".html", ".htm")):
        raise LinernotesError("--out names the .html file of a new survey, and goes without answers")
    here = open_home(home)
    if answers:
        print_records(summarise_answers(here, answers, against), form)
    else:
        out = out or place_for(here.path / "reports" / "survey.html")
        write_survey(here, out, playlists, seed)
        click.echo(out)
