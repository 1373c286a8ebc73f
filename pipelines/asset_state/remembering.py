"""Keeps answers for as long as what they came from is the same. It tells that without reading a row."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from linernotes.home import Home
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.source_code import source_digest
from linernotes.warehouse.queries import sql_file
from linernotes.warehouse.views import VIEWS

FOLDER = "locks/remembered"
"""It holds previews of rows, so a purge removes it."""


def recall(home: Home, name: str, state: object) -> Any:
    """What was kept under this name in this state, or None."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads((home.path / FOLDER / name).read_bytes())[_key(state)]
    return None


def keep(home: Home, name: str, state: object, answer: object) -> None:
    with suppress(OSError):  # a read-only home works it out each time
        (home.path / FOLDER).mkdir(exist_ok=True)
        write_atomically(home.path / FOLDER / name, json.dumps({_key(state): answer}))


def _key(state: object) -> str:
    return digest(state, source_digest("warehouse", "features", "models", "pipelines", "settings"))


def commits(home: Home, tables: Collection[str]) -> dict[str, str]:
    """A digest of each table's last commit. A table that is restored from a backup uses its numbers again."""
    layout = home.store.layout
    for name in tables:
        layout.check_log(name)
    latest = {name: layout.commit_file(name, at) for name in tables if (at := layout.version(name)) >= 0}
    return {name: digest(file.read_bytes().hex()) for name, file in latest.items()}


def stamp(path: Path) -> tuple[str, int, int] | None:
    with suppress(OSError, ValueError):
        return path.name, (stat := path.stat()).st_size, stat.st_mtime_ns
    return None


@cache
def names_in(query: str) -> frozenset[str]:
    """The words of a query and of the views that it reads. The tables that it reads are among them."""
    found = set(re.findall(r"\w+", query))
    unread = [view.name for view in VIEWS if re.search(rf"(?<!stored\.)\b{view.name}\b", query)]
    for view in unread:
        with suppress(FileNotFoundError):  # this view is its table
            text = sql_file("linernotes.warehouse.views", view)
            found.update(re.findall(r"\w+", text))
            named = re.findall(r"(?<!stored\.)\b\w+", text)
            unread += [each.name for each in VIEWS if each.name in named and each.name not in unread]
    return frozenset(found)
