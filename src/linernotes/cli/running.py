"""Commands that fill a home."""

import os
import sys
from dataclasses import asdict
from pathlib import Path

import click

from linernotes.cli.shared_flags import folder, format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import print_records

_FILE = click.Path(path_type=Path)


@click.command()
@click.option("--home", type=folder, metavar="DIR", help="Default: $LINERNOTES_HOME, else ./linernotes-demo.")
def demo(home: Path | None) -> None:
    """Run the whole graph on a small synthetic catalogue."""
    from linernotes.demo.tour import run_demo

    run_demo(home)


@click.command()
@home_option
def init(home: Path | None) -> None:
    """Create a home that follows Deezer's editors. Settings that exist are left alone."""
    from linernotes.home import Home
    from linernotes.settings.file import Settings
    from linernotes.settings.services import DEEZER_EDITORS, DeezerOptions

    Home(home, Settings(deezer=DeezerOptions(enabled=True, editors=DEEZER_EDITORS, charts=("0",))))
    here = open_home(home)
    click.echo(f"Settings: {here.settings_file}")
    if here.settings.deezer.enabled:
        click.echo("`linernotes run` will fetch from Deezer, which allows non-commercial use only.")
    else:
        click.echo("They exist already, with Deezer off. To follow it, remove them and run `init` again.")


@click.command("import")
@click.argument("files", nargs=-1, type=_FILE)
@click.option("--source", default="files", show_default=True, help="The name of the playlists' source.")
@click.option("--tags", multiple=True, type=_FILE, help="A CSV of artist, album or track tags. Repeatable.")
@click.option("--aliases", multiple=True, type=_FILE, help="A CSV of corrected matches: track_id, same_as.")
@click.option("--vectors", multiple=True, type=_FILE, help="A Parquet file of your own vectors.")
@click.option(
    "--encoder", default="", metavar="NAME", help="Stores --vectors under the encoder imported:NAME."
)
@home_option
def import_files(
    files: tuple[Path, ...],
    source: str,
    tags: tuple[Path, ...],
    aliases: tuple[Path, ...],
    vectors: tuple[Path, ...],
    encoder: str,
    home: Path | None,
) -> None:
    """Add playlists from JSON Lines, JSON, CSV or the PlayNTell release. A bad line adds nothing."""
    if bool(files or tags or aliases) == bool(vectors):
        raise LinernotesError("Name playlist files, --tags or --aliases; or else --vectors, on its own")
    if not source.strip():
        raise LinernotesError("--source is empty")
    from linernotes.pipelines.defs.launching import import_into

    if vectors:
        added = import_into(open_home(home), source, encoder, vector_files=vectors)
        name = f"imported:{encoder.removeprefix('imported:')}"
        click.echo(f'Added {added["new_vectors"]:,} vectors. To use them, set `encoder = "{name}"`.')
        return
    added = import_into(open_home(home), source.strip(), files=files, tag_files=tags, alias_files=aliases)
    if aliases:
        click.echo(f"Corrected {added['new_aliases']:,} matches.")
    click.echo(
        f"Added or updated {added['new_playlists']:,} playlist snapshots, "
        f"{added['new_tracks']:,} tracks and {added['new_tags']:,} tags."
    )


@click.command()
@click.argument("assets", nargs=-1)
@click.option("--accept-losses", is_flag=True, help="Store a refresh even if it loses much of the data.")
@home_option
@format_option
def run(assets: tuple[str, ...], accept_losses: bool, home: Path | None, form: str) -> None:
    """Materialise ASSETS and all that they need; by default the whole graph."""
    from linernotes.pipelines.defs.launching import materialize, summarise

    print_records(summarise(materialize(open_home(home), assets, accept_losses=accept_losses)), form)


@click.command()
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535))
@home_option
def ui(port: int, home: Path | None) -> None:
    """Serve Dagster's web UI and daemon for this home, on loopback."""
    from linernotes.home import HOME_VARIABLE
    from linernotes.pipelines.operations.instance import dagster_folder, open_instance

    here = open_home(home)
    open_instance(here).dispose()
    folder = dagster_folder(here)
    os.chdir(folder)  # away from any `models` or `features` of the user's own, which would shadow ours
    workspace = Path(__file__).parents[1] / "pipelines/operations/workspace.yaml"
    command = ["-W", "ignore:Function `dev_command`", "-m", "dagster", "dev", "--workspace", str(workspace)]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    click.echo(f"The graph will be at http://127.0.0.1:{port}/asset-groups. Ctrl-C stops it.", err=True)
    environment = os.environ | {HOME_VARIABLE: str(here.path), "DAGSTER_HOME": str(folder)}
    os.execve(sys.executable, [sys.executable, *command], environment)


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


COMMANDS = (demo, init, import_files, run, ui, maintain)
