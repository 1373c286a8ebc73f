"""A table's checksums: for each version, a record of its commit, its checkpoint and the files it added.

A record is in the format of `sha256sum`, and its last line is its own checksum. It is written after the
commit, so a kill can leave a commit without one. Such a commit is checked by its form and then recorded.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linernotes.warehouse.storage import Location, write_whole

Record = set[tuple[str, str]]
"""Pairs of a checksum and a path within the table. While a purge edits a commit, that has two."""

_ACTIONS = {"commitInfo", "protocol", "metaData", "add", "remove", "txn", "cdc", "domainMetadata"}


def commit_name(version: int) -> str:
    return f"_delta_log/{version:020}.json"


def checkpoint_name(version: int) -> str:
    return f"_delta_log/{version:020}.checkpoint.parquet"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def added_files(actions: Iterable[dict[str, Any]]) -> list[str]:
    return [action["add"]["path"] for action in actions if "add" in action]


@dataclass(frozen=True)
class Checksums:
    folder: Location
    """The table's."""

    def record(self, version: int) -> Record | None:
        """The checksums that were recorded for a version, or None if the record is missing or damaged."""
        try:
            lines, _, own = self.record_file(version).read_bytes().rpartition(b"# ")
        except FileNotFoundError:
            return None
        if own != f"{checksum(lines)}\n".encode():
            return None
        return {(line[:64], line[66:]) for line in lines.decode().splitlines()}

    def record_file(self, version: int) -> Location:
        return self.folder / "_checksums" / f"{version:020}.sha256"  # Delta leaves names that start with _

    def write(self, version: int, record: Record) -> None:
        lines = "".join(f"{digest}  {name}\n" for digest, name in sorted(record))
        write_whole(self.record_file(version), f"{lines}# {checksum(lines.encode())}\n")

    def catch_up(self, latest: int) -> None:
        """Records the commits after the last recorded one, oldest first, so that a kill leaves no gap."""
        recorded = next((each for each in range(latest, -1, -1) if self.record_file(each).exists()), -1)
        for version in range(recorded + 1, latest + 1):
            self.adopt(version)

    def adopt(self, version: int) -> None:
        """Records a version as it is now, unless its commit is ill-formed."""
        if actions := self.actions(version):
            names = (commit_name(version), checkpoint_name(version), *added_files(actions))
            self.write(version, {(digest, name) for name in names if (digest := self.of_file(name))})

    def note_checkpoint(self, version: int) -> None:
        """Records a version's checkpoint as it is now, or that it has none."""
        name, record = checkpoint_name(version), self.record(version)
        if record:
            others, digest = {pair for pair in record if pair[1] != name}, self.of_file(name)
            self.write(version, others | {(digest, name)} if digest else others)

    def actions(self, version: int) -> list[dict[str, Any]] | None:
        """The actions of a version's commit, or None unless its file has the form of a whole commit."""
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            content = (self.folder / commit_name(version)).read_bytes()
            actions = [json.loads(line) for line in content.splitlines()]
            [info] = (action["commitInfo"] for action in actions if "commitInfo" in action)
            files = len(added_files(actions))
            promised = info.get("operationMetrics", {}).get("num_added_files", 0)
            if (
                all(len(action) == 1 and action.keys() <= _ACTIONS for action in actions)
                and files >= promised
            ):
                return actions
        return None

    def of_file(self, name: str) -> str | None:
        try:
            with (self.folder / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        except FileNotFoundError:
            return None

    def is_commit_sound(self, version: int, record: Record | None) -> bool:
        name = commit_name(version)
        return (self.of_file(name), name) in record if record else self.actions(version) is not None

    def damage_behind(self, version: int) -> str | None:
        """The first damaged file among those that Delta reads to open this version."""
        for each in range(version, -1, -1):
            if (str(self.folder), each) in _SOUND_ON_S3:
                break
            record, checkpoint = self.record(each), checkpoint_name(each)
            if not self.is_commit_sound(each, record):
                return commit_name(each)
            if digest := self.of_file(checkpoint):
                if any(name == checkpoint and other != digest for other, name in record or ()):
                    return checkpoint
                break
        if not isinstance(self.folder, Path):
            _SOUND_ON_S3.add((str(self.folder), version))
        return None

    def all_recorded(self, latest: int, names: Iterable[str] | None = None) -> Record:
        """The checksums up to a version. With `names`, older records are not read once each has been met."""
        found: Record = set()
        unmet = set(names or ())
        for version in range(latest, -1, -1):
            found |= (record := self.record(version) or set())
            unmet.difference_update(name for _, name in record)
            if names is not None and not unmet:
                break
        return found

    def mismatches(self, names: Iterable[str], recorded: Record) -> Iterator[str]:
        """The files that are missing, or differ from their recorded checksum."""
        known = {name for _, name in recorded}
        for name in names:
            digest = self.of_file(name)
            if digest is None or (name in known and (digest, name) not in recorded):
                yield name


_SOUND_ON_S3: set[tuple[str, int]] = set()  # there each file costs a request, so a process checks it once
