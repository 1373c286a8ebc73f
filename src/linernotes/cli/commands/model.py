"""`linernotes model`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, format_option, home_option, open_home
from linernotes.runtime.terminal import print_records, print_rows


@click.group()
def model() -> None:
    """List, pin, compare, export and import trained models. RUN is a run's id, or the start of one."""


@model.command("list")
@home_option
@format_option
def list_models(home: str | None, form: str) -> None:
    """List the runs with their scores, the newest first."""
    from linernotes.models.runs.overview import list_runs

    print_rows(*list_runs(open_home(home).store), form)


@model.command()
@click.argument("run", required=False)
@click.option("--unpin", "release", is_flag=True, help="Let `linernotes run` choose the model again.")
@home_option
def use(run: str | None, release: bool, home: str | None) -> None:
    """Make RUN the current model, and pin it so that `linernotes run` leaves it."""
    from linernotes.models.runs.encoders import warn_of_other_encoder
    from linernotes.models.runs.promotion import pin, unpin
    from linernotes.models.runs.registry import find_run_id, require_run

    if release == (run is not None):
        raise click.UsageError("Give either RUN or --unpin")
    here = open_home(home, to_write=True)
    if run is None:
        unpin(here)
        click.echo("No model is pinned.")
        return
    chosen = require_run(here.store, find_run_id(here.store, run))
    pin(here, chosen)
    warn_of_other_encoder(here, chosen)
    click.echo(f"Run {chosen.id} is current and pinned. `linernotes run` renews the stored captions.")


@model.command()
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
@home_option
@format_option
def compare(first: str, second: str, home: str | None, form: str) -> None:
    """Score two runs on the test playlists that they share, with a paired test of each difference."""
    from linernotes.models.runs.overview import compare_runs
    from linernotes.models.runs.registry import find_run_id
    from linernotes.pipelines.sources.services.clients import Services

    here = open_home(home)
    first, second = find_run_id(here.store, first), find_run_id(here.store, second)
    print_records(compare_runs(here, first, second, Services(here).chat), form)
    click.echo(f"The first is {first}, and the second {second}.", err=True)


@model.command()
@click.argument("run")
@click.argument("file", type=PATH)
@home_option
def export(run: str, file: Path, home: str | None) -> None:
    """Write RUN to one FILE, which holds no pickle and no code."""
    from linernotes.models.runs.archive import export_run
    from linernotes.models.runs.registry import find_run_id, require_run

    store = open_home(home).store
    chosen = require_run(store, find_run_id(store, run))
    export_run(store, chosen, file)
    click.echo(f"Exported run {chosen.id} to {file}.")


@model.command("import")
@click.argument("file", type=PATH)
@home_option
def import_model(file: Path, home: str | None) -> None:
    """Check an exported FILE and store its model. It becomes current if the home has no other."""
    from linernotes.home import Home
    from linernotes.models.runs.archive import import_run
    from linernotes.models.runs.encoders import adopt_encoders, warn_of_other_encoder
    from linernotes.models.runs.registry import current_run_id

    here = open_home(home, to_write=True)
    run = import_run(here, file)
    if is_current := current_run_id(here.store) == run.id:
        adopt_encoders(here, run)
    warn_of_other_encoder(Home(here.path), run)
    state = "It is current. To keep it so" if is_current else "To use it"
    click.echo(f"Imported run {run.id}. {state}: `linernotes model use {run.id}`")
