"""`linernotes compare`."""

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.pipelines.html_pages.writing import place_for
from linernotes.runtime.terminal import print_records


@click.command()
@home_option
@format_option
def compare(home: str | None, form: str) -> None:
    """Train the models under [comparison] on the same folds, score them, and write the report."""
    from linernotes.pipelines.defs.launching import run_comparison
    from linernotes.pipelines.report.comparison import headline_rows
    from linernotes.pipelines.report.paper import paper_rows

    here = open_home(home)
    run_comparison(here)
    with here.store.connect() as db:
        print_records((beside := paper_rows(db)) or headline_rows(db), form)
    if beside and not here.settings.scoring.markers:
        click.echo("To score as the paper did, set `markers = true` under [scoring]", err=True)
    click.echo(f"Every metric is in `comparison_scores` and in {place_for(here.report_file)}", err=True)
