"""Versions of our own code, from its text: the release's number does not change between commits."""

from functools import cache
from pathlib import Path

import linernotes
from linernotes.runtime.digest import digest

_ROOT = Path(linernotes.__file__).parent


@cache
def source_digest(*modules: str) -> str:
    """A digest of modules or packages, named from below `linernotes`, with their SQL and other files."""
    return digest([_texts(module) for module in modules], length=8)


def code_version() -> str:
    """A digest of all the code that can shape a stored row."""
    return source_digest("runtime", "settings", "warehouse", "features", "models", "pipelines")


@cache
def _texts(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    found = sorted(path.rglob("[!.]*.*")) if path.is_dir() else [path.with_suffix(".py")]
    return digest([file.read_text(encoding="utf-8") for file in found if "__pycache__" not in file.parts])
