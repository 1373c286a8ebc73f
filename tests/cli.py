"""Runs the command line as a user would, in this process or in one of its own."""

import json
import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from linernotes.cli.main import main
from linernotes.settings.file import change_settings

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        "linernotes.pipelines.defs.launching",
        "linernotes.features.audio.msd_vgg.winograd",
        "deltalake",
        "librosa.filters",
        "spotipy",
    ]
)


def _run(arguments, environment):
    os.environ.clear()
    os.environ.update(environment)
    main(arguments)


class Cli:
    def __init__(self, home):
        self.home = home

    def __call__(self, *arguments):
        result = self.invoke(*arguments)
        assert result.exit_code == 0, result.output
        return result

    def invoke(self, *arguments):
        return CliRunner().invoke(main, self._arguments(arguments), catch_exceptions=False)

    def error(self, *arguments):
        """The cause of a failure, which must be one line."""
        result = self.invoke(*arguments)
        assert result.exit_code != 0, result.output
        assert "Traceback" not in result.output
        assert result.stderr.splitlines()[-1].startswith("Error: ")
        return result.stderr.splitlines()[-1]

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").stdout)

    def sql(self, query):
        return [tuple(row.values()) for row in self.json("sql", query)]

    def spawn(self, *arguments, **options):
        program = [Path(sys.executable).with_name("linernotes")]
        return subprocess.Popen([*program, *self._arguments(arguments)], text=True, **options)

    def fork(self, *arguments):
        """A process of its own too, but one that has the slow imports behind it."""
        process = _FORKS.Process(target=_run, args=(self._arguments(arguments), dict(os.environ)))
        process.start()
        return process

    def configure(self, **sections):
        self.home.mkdir(parents=True, exist_ok=True)
        file = self.home / "linernotes.toml"
        file.touch()
        change_settings(file, sections)

    def _arguments(self, arguments):
        return [*map(str, arguments), "--home", str(self.home)]
