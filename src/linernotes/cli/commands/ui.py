"""`linernotes ui`."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import click

from linernotes.cli.shared_flags import home_option, open_home


@click.command()
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535))
@home_option
def ui(port: int, home: str | None) -> None:
    """Serve Dagster's web UI and daemon for this home, on loopback."""
    from linernotes.home import HOME_VARIABLE
    from linernotes.pipelines.dagster_instance.instance import dagster_folder, open_instance
    from linernotes.pipelines.dagster_instance.report_link import URL_VARIABLE, start_serving
    from linernotes.pipelines.html_pages.writing import place_for

    here = open_home(home)
    open_instance(here).dispose()
    folder = dagster_folder(here)
    os.chdir(folder)  # away from any module of the user's own that would shadow one of Dagster's
    workspace = Path(__file__).parents[2] / "pipelines/dagster_instance/workspace.yaml"
    command = ["-W", "ignore:Function `dev_command`", "-m", "dagster", "dev", "--workspace", str(workspace)]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    click.echo(f"The graph will be at http://127.0.0.1:{port}/asset-groups. Ctrl-C stops it.", err=True)
    environment = os.environ | {HOME_VARIABLE: str(here.path), "DAGSTER_HOME": str(folder)}
    environment[URL_VARIABLE] = start_serving(place_for(here.report_file))
    _hand_over([sys.executable, *command], environment)


def _hand_over(command: list[str], environment: dict[str, str]) -> NoReturn:
    """Becomes the command, or on Windows waits for it: there exec splits arguments at spaces."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)  # the child gets Ctrl-C too, and stops in its own time
        sys.exit(subprocess.call(command, env=environment))
    # A shell's `&` has Ctrl-C ignored, and Dagster treats SIGTERM as it finds Ctrl-C treated.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(command[0], command, environment)
