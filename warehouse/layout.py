"""Where the warehouse keeps things in a home, and what can be known without opening a table."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import write_atomically
from linernotes.warehouse.storage import Location, Storage
from linernotes.warehouse.tables import FORMAT_VERSION, TABLES

if TYPE_CHECKING:
    from deltalake import DeltaTable

_NOTE = "_last_version"  # a vacuum leaves names that start with an underscore


@dataclass(frozen=True)
class Layout:
    root: Path
    storage: Storage = field(default_factory=Storage)

    @property
    def database(self) -> Path:
        return self.root / "linernotes.duckdb"

    @property
    def tables(self) -> Location:
        return self.storage.path(self.storage.tables or str(self.root / "tables"))

    def table(self, name: str) -> Location:
        return self.tables / name

    def open_table(self, name: str, version: int | None = None) -> "DeltaTable":
        from deltalake import DeltaTable

        self.check_log(name)
        return DeltaTable(str(self.table(name)), version, self.storage.delta_options())

    def versions(self) -> dict[str, int]:
        """The latest Delta version of each table that has been written.

        Tables are listed against the order of writing, so that a row seen in one never refers to a
        row that was missed in another. If a table appears meanwhile, they are listed again.
        """
        present: set[str] = set()
        latest: dict[str, int] = {}
        while present != (now := {folder.name for folder in self.tables.glob("*")}):
            present = now
            latest = {t.name: self.version(t.name) for t in reversed(TABLES) if t.name in present}
        return {name: version for name, version in latest.items() if version >= 0}

    def version(self, name: str) -> int:
        """-1 before the first write. It starts from the note, so a long log costs nothing."""
        if (version := self._noted(name)) < 0:
            logged = (re.fullmatch(r"(\d{20})\.json", each.name) for each in self._log(name).glob("*"))
            version = max((int(found[1]) for found in logged if found), default=-1)
        while self._is_logged(name, version + 1):
            version += 1
        return version

    def note_version(self, name: str) -> None:
        """Beside the log, so that a log that has lost its end reads as damaged and not as older."""
        _write_whole(self.table(name) / _NOTE, str(self.version(name)))

    def check_log(self, name: str) -> None:
        if (noted := self._noted(name)) >= 0 and not self._is_logged(name, noted):
            raise LinernotesError(f"{self._log(name)} has lost commits: restore it from a backup")

    def commit_file(self, name: str, version: int) -> Location:
        return self._log(name) / f"{version:020}.json"

    def _log(self, name: str) -> Location:
        return self.table(name) / "_delta_log"

    def _is_logged(self, name: str, version: int) -> bool:
        return self.commit_file(name, version).exists()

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
        """Stamps the home with today's format, and refuses one from a later release.

        An older home needs no more: its files are read as they are, and tables grow when next written.
        """
        _check_stamp(self.root / "format.json")
        if self.storage.tables:
            if any((self.root / "tables").glob("*")):
                raise LinernotesError(
                    f"`tables` under [storage] would hide those in {self.root / 'tables'}: move them there"
                )
            try:
                _check_stamp(self.tables / "format.json")
            except OSError as error:
                raise LinernotesError(f"Cannot reach the tables at {self.tables}: {error}") from error


def _check_stamp(stamp: Location) -> None:
    today = json.dumps({"format_version": FORMAT_VERSION}) + "\n"
    if not stamp.exists():
        _write_whole(stamp, today)
    try:
        version = int(json.loads(stamp.read_bytes())["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise LinernotesError(f"{stamp} is damaged: it should hold the home's format_version") from error
    if version > FORMAT_VERSION:
        raise LinernotesError(
            f"{stamp} says format {version}, and this Linernotes reads up to format {FORMAT_VERSION}: "
            "upgrade Linernotes to open it"
        )
    if version < FORMAT_VERSION:
        _write_whole(stamp, today)


def _write_whole(path: Location, text: str) -> None:
    if isinstance(path, Path):
        write_atomically(path, text)
    else:
        with path.open("wb") as file:
            file.write(text.encode())
