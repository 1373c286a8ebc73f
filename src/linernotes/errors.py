"""The one error that is meant for users' eyes."""

import shlex
import sys


class LinernotesError(Exception):
    """Bad input, settings or state. The message names the cause, and is shown without a traceback."""


class SettingsMistake(LinernotesError):
    """Something wrong in `linernotes.toml`. The message starts with that file's path."""


def missing_extra(needed_by: str, extra: str) -> LinernotesError:
    """By this very Python, where Linernotes is installed, so that pip adds only the extra's packages."""
    command = shlex.join([sys.executable, "-m", "pip", "install", f"linernotes[{extra}]"])
    return LinernotesError(f"{needed_by} needs the extra `{extra}`: run `{command}`")
