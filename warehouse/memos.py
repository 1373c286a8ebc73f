"""Memos of finished work, by which a step does only what has changed. Losing one costs only time."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.warehouse.layout import Layout


class Memo:
    """A value that holds while `state` is the same. No purge reads it, so it may hold no one's text."""

    def __init__(self, layout: Layout, name: str, *state: object) -> None:
        self._file, self._state = layout.root / "locks" / name, digest(*state)

    def read(self) -> Any:
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            value, checksum = json.loads(self._file.read_bytes())
            return value if checksum == digest(self._state, value) else None
        return None

    def write(self, value: object) -> None:
        write_atomically(self._file, json.dumps([value, digest(self._state, value)]))


def commits(layout: Layout, versions: Mapping[str, int], tables: Iterable[str]) -> list[str]:
    """The commits' own text, since a table that is restored from a backup uses its numbers again."""
    return [layout.commit_file(t, versions[t]).read_bytes().hex() for t in tables if t in versions]
