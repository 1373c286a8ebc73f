"""Where the warehouse keeps things in a home, and what can be known without opening a table."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from linernotes.errors import LinernotesError
from linernotes.warehouse.checksums import Checksums, commit_name
from linernotes.warehouse.storage import Location, Storage, write_whole
from linernotes.warehouse.tables import TABLES

if TYPE_CHECKING:
    from deltalake import DeltaTable

_NOTE = "_last_version"  # a vacuum leaves names that start with an underscore


class DamagedFile(LinernotesError):
    """A table's file is missing, or differs from its checksum."""


@dataclass(frozen=True)
class Layout:
    root: Path
    storage: Storage = field(default_factory=Storage)

    @property
    def database(self) -> Path:
        return self.root / "linernotes.duckdb"

    @property
    def is_writable(self) -> bool:
        return not self.root.exists() or os.access(self.root, os.W_OK)

    @property
    def tables(self) -> Location:
        return self.storage.path(self.storage.tables or str(self.root / "tables"))

    def table(self, name: str) -> Location:
        return self.tables / name

    def damaged(self, name: str) -> Path:
        """The folder for a table's files that were set aside as damaged."""
        return self.root / "damaged" / name

    def unclaimed(self, name: str) -> Path:
        """The folder for files that were found in a table and that no commit names."""
        return self.root / "unclaimed" / name

    def checksums(self, name: str) -> Checksums:
        return Checksums(self.table(name))

    def open_table(self, name: str, version: int | None = None) -> "DeltaTable":
        from deltalake import DeltaTable

        self.check_log(name)
        if damaged := self.checksums(name).damage_behind(self.version(name) if version is None else version):
            raise LinernotesError(
                f"{self.table(name) / damaged} is damaged: `linernotes maintain` has the remedy"
            )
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
        """A table's latest version, or -1. It starts from the noted one, so a long log costs nothing."""
        if (version := self._noted(name)) < 0:
            logged = (re.fullmatch(r"(\d{20})\.json", each.name) for each in self.log(name).glob("*"))
            version = max((int(found[1]) for found in logged if found), default=-1)
        while self._is_logged(name, version + 1):
            version += 1
        return version

    def first_version(self, name: str) -> int:
        """The earliest version that opens. It is 0, unless another writer has cleaned up the log."""
        if self._is_logged(name, 0):
            return 0
        summed = (int(file.name[:20]) for file in self.log(name).glob("*.checkpoint.parquet"))
        return min((version for version in summed if self._is_logged(name, version)), default=0)

    def note_version(self, name: str) -> None:
        """Records the latest commits beside the log, so that one that is lost or altered reads as damage."""
        version = self.version(name)
        self.checksums(name).catch_up(version)
        write_whole(self.table(name) / _NOTE, str(version))

    def check_log(self, name: str) -> None:
        version = self.version(name)
        has_lost = version >= 0 and not self._is_logged(name, version)
        # A record follows its commit, so it is looked for first: another writer may be adding both.
        if has_lost or (
            self.checksums(name).record_file(version + 1).exists() and not self._is_logged(name, version + 1)
        ):
            raise LinernotesError(f"{self.log(name)} has lost commits: restore it from a backup")

    def commit_file(self, name: str, version: int) -> Location:
        return self.table(name) / commit_name(version)

    def log(self, name: str) -> Location:
        return self.table(name) / "_delta_log"

    def _is_logged(self, name: str, version: int) -> bool:
        return self.commit_file(name, version).exists()

    def _noted(self, name: str) -> int:
        try:
            return int((self.table(name) / _NOTE).read_bytes())
        except (FileNotFoundError, ValueError):
            return -1

    def check_files(self, name: str, files: Sequence[str] | None = None) -> None:
        """Refuses a damaged file among these, or the current ones. Bad rows must not get a good checksum."""
        version, checksums = self.version(name), self.checksums(name)
        files = self.data_files(name, version) if files is None else files
        if damaged := next(checksums.mismatches(files, checksums.all_recorded(version, files)), None):
            raise DamagedFile(
                f"{self.table(name) / damaged} is missing or damaged: `linernotes maintain` has the remedy"
            )

    def data_files(self, name: str, version: int | None = None) -> list[str]:
        """The names of a table's data files."""
        return sorted(Path(uri).name for uri in self.open_table(name, version).file_uris())

    def check_path(self) -> None:
        if unusable := re.search(r"[\[\]?|\\]|%[0-9a-fA-F]{2}", self.root.as_posix()):
            raise LinernotesError(
                f"Delta and DuckDB cannot use a path that holds {unusable[0]!r}: rename {self.root}"
            )
