"""`linernotes run`."""

from textwrap import wrap

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.runtime.terminal import print_records

_DETAILS_WIDTH = 60


@click.command()
@click.argument("assets", nargs=-1)
@click.option("--accept-losses", is_flag=True, help="Store a refresh even if it loses much of the data.")
@click.option(
    "--backfill",
    is_flag=True,
    help="Measure tempo, key and the rest for tracks that are already embedded. It may download previews.",
)
@home_option
@format_option
def run(assets: tuple[str, ...], accept_losses: bool, backfill: bool, home: str | None, form: str) -> None:
    """Materialise ASSETS and all that they need; by default the whole graph."""
    from linernotes.pipelines.defs.launching import materialize, summarise
    from linernotes.pipelines.health.alerts import posting_mistakes

    with posting_mistakes(home):
        results = materialize(open_home(home), assets, accept_losses=accept_losses, backfill=backfill)
    rows = summarise(results)
    if form == "table":  # long details go on in the rows below
        rows = [
            (dict.fromkeys(row) if at else row) | {"details": line}
            for row in rows
            for at, line in enumerate(wrap(row["details"], _DETAILS_WIDTH, break_on_hyphens=False) or [""])
        ]
    print_records(rows, form)
