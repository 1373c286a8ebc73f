"""A user's own code, which the settings name as `package.module:Name`."""

import inspect
import re
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.runtime.causes import one_line
from linernotes.runtime.digest import digest


def is_plugin(name: str) -> bool:
    return bool(re.fullmatch(r"(?!imported:)[^\W\d][\w.]*:[^\W\d]\w*", name))


def is_imported_name(name: str) -> bool:
    return bool(re.fullmatch(r"imported:[\w.-]+", name))


@cache
def load_plugin(name: str) -> Any:
    try:
        return resolve_name(name)
    except Exception as error:
        raise LinernotesError(
            f"Cannot load {name}, which the settings name: {one_line(error)}. Is it on PYTHONPATH?"
        ) from error


def make_plugin(name: str, kind: str, method: str) -> Any:
    """An instance of a user's class. It must have the method, which is given as in `embed(words)`."""
    plugin = load_plugin(name)
    try:
        made = plugin()
    except (Exception, SystemExit) as error:
        raise LinernotesError(f"Cannot make the {kind}: {raised(name, error)}") from error
    if not callable(getattr(made, method.partition("(")[0], None)):
        raise LinernotesError(f"The {kind} {name} has no method `{method}`")
    return made


def raised(name: str, error: BaseException) -> str:
    """One printable line that names a user's code and its error."""
    said = " ".join(str(error).encode(errors="replace").decode().split())[:200]
    return f"{name} raised {type(error).__name__}" + (f": {said}" if said else "")


def plugin_version(name: str) -> str:
    """A plug-in's name with a digest of its `version`, or else of its module's source."""
    plugin = load_plugin(name)
    if (stated := getattr(plugin, "version", None)) is None:
        file = getattr(inspect.getmodule(plugin), "__file__", None)
        stated = Path(file).read_bytes().hex() if file else ""
    return f"{name}@{digest(str(stated), length=8)}"
