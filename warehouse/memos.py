"""Memos of finished work, by which a step does only what has changed. Losing one costs only time."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.source_code import code_version
from linernotes.warehouse.layout import Layout

FOLDER = "locks/memos"
"""It holds previews of rows, so a purge removes it."""


class Memo:
    """A value that holds while `state` and our own code are the same."""

    def __init__(self, layout: Layout, name: str, *state: object) -> None:
        self._file, self._state = layout.root / FOLDER / name, digest(code_version(), *state)

    def read(self) -> Any:
        with suppress(OSError, ValueError, TypeError):
            value, checksum = json.loads(self._file.read_bytes())
            return value if checksum == digest(self._state, value) else None
        return None

    def write(self, value: object) -> None:
        with suppress(OSError):  # a read-only home works it out each time
            self._file.parent.mkdir(exist_ok=True)
            write_atomically(self._file, json.dumps([value, digest(self._state, value)]))


def commits(layout: Layout, tables: Iterable[str], at: Mapping[str, int] | None = None) -> dict[str, str]:
    """A digest of each table's commit, at these versions or the latest. It reads no row.

    A version's number would not do, since a table that is restored from a backup uses its numbers again.
    """
    found = {}
    for name in tables:
        layout.check_log(name)
        if (version := layout.version(name) if at is None else at.get(name, -1)) >= 0:
            found[name] = digest(layout.commit_file(name, version).read_bytes().hex())
    return found
