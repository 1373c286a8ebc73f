"""The one error that is meant for users' eyes."""

import shlex
import sys


class LinernotesError(Exception):
    """Bad input, settings or state. The message names the cause, and is shown without a traceback."""


class SettingsMistake(LinernotesError):
    """Something wrong in `linernotes.toml`. The message starts with that file's path."""


def missing_extra(needed_by: str, extra: str) -> LinernotesError:
    """The error for a missing extra, with the pip command that installs it for this very Python."""
    command = shlex.join([sys.executable, "-m", "pip", "install", f"linernotes[{extra}]"])
    return LinernotesError(f"{needed_by} needs the extra `{extra}`: run `{command}`")
