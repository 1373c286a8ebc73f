"""Where the warehouse keeps things in a home, and what can be known without opening a table."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from warehouse.atomic import write_atomically
from warehouse.errors import LinernotesError
from warehouse.tables import FORMAT_VERSION, TABLES

_NOTE = "_last_version"  # a vacuum leaves names that start with an underscore


def user_path(path: Path | str) -> Path:
    """With `~` expanded. `Path.expanduser` raises for a name such as `~draft`, which this leaves alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "linernotes.duckdb"

    def table(self, name: str) -> Path:
        return self.root / "tables" / name

    def versions(self) -> dict[str, int]:
        """The latest Delta version of each table that has been written.

        Tables are listed against the order of writing, so that a row seen in one never refers to a
        row that was missed in another.
        """
        latest = (
            (table.name, max(self._noted(table.name), self._logged(table.name))) for table in reversed(TABLES)
        )
        return {name: version for name, version in latest if version >= 0}

    def note_version(self, name: str) -> None:
        """Beside the log, so that a log that has lost its end reads as damaged and not as older."""
        write_atomically(self.table(name) / _NOTE, str(self._logged(name)))

    def check_log(self, name: str) -> None:
        if self._noted(name) > self._logged(name):
            raise LinernotesError(
                f"{self.table(name) / '_delta_log'} has lost commits: restore it from a backup"
            )

    def _logged(self, name: str) -> int:
        commits = (self.table(name) / "_delta_log").glob("[0-9]" * 20 + ".json")
        return max((int(commit.stem) for commit in commits), default=-1)

    def _noted(self, name: str) -> int:
        try:
            return int((self.table(name) / _NOTE).read_bytes())
        except (FileNotFoundError, ValueError):
            return -1

    def check_path(self) -> None:
        if unusable := re.search(r"[\[\]?|\\]|%[0-9a-fA-F]{2}", self.root.as_posix()):
            raise LinernotesError(
                f"Delta and DuckDB cannot use a path that holds {unusable[0]!r}: rename {self.root}"
            )

    def check_format(self) -> None:
        """Stamps a new home with today's format, and refuses one from a later release."""
        stamp = self.root / "format.json"
        if not stamp.exists():
            write_atomically(stamp, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
        try:
            version = int(json.loads(stamp.read_bytes())["format_version"])
        except (ValueError, KeyError, TypeError) as error:
            raise LinernotesError(f"{stamp} is damaged: it should hold the home's format_version") from error
        if version > FORMAT_VERSION:
            raise LinernotesError(
                f"{self.root} is in format {version}, and this Linernotes reads up to format "
                f"{FORMAT_VERSION}: upgrade Linernotes to open it"
            )
