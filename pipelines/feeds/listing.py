"""Finds a feed's files, on this disk or on S3, and tells which are still being written."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil
from fsspec.utils import glob_translate

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.sources.files.playlist_files import is_playlist_file
from linernotes.runtime.paths import path_as_text, user_path
from linernotes.settings.feeds import FeedOptions

S3 = "s3://"
# As in 2026-03-05, 20260305T1030, 2026/03/05 and year=2026/month=3/day=5.
DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:[-_./](?:month=)?(\d\d?)[-_./](?:day=)?(\d\d?)|(\d\d)(\d\d))"
    r"(?:[T_ -]?([01]\d|2[0-3])[-:.]?([0-5]\d)(?:[-:.]?([0-5]\d))?)?(?!\d)"
)
# Writers keep unfinished work under such names: rsync's `.a.csv`, Spark's `_temporary/`, Excel's `~$a.xlsx`.
_HIDDEN = re.compile(r"(?:^|/)[._~]")


@dataclass(frozen=True)
class FeedFile:
    path: str
    below: str
    """The part of the path that the settings do not spell out."""
    written: float
    fingerprint: str
    """Changes whenever the bytes may have."""

    @property
    def date(self) -> datetime:
        """The last date in the path, else the time of writing."""
        for found in reversed(list(DATE.finditer(self.below))):
            with suppress(ValueError):
                return datetime(*map(int, filter(None, found.groups())), tzinfo=UTC)  # type: ignore[arg-type, misc]
        return datetime.fromtimestamp(self.written, UTC)


def list_files(home: Home, feed: FeedOptions) -> list[FeedFile]:
    """The feed's playlist files, oldest first. A glob that matches a folder takes all that is in it."""
    root, pattern = re.split(r"(?:^|(?<=/))(?=[^/]*[*?[])|\Z", feed.path, maxsplit=1)
    found = _on_s3(home, root, pattern) if root.startswith(S3) else _on_disk(home, root, pattern)
    wanted = (file for file in found if is_playlist_file(Path(file.below)) and not _HIDDEN.search(file.below))
    return sorted(wanted, key=lambda file: (file.date, file.written, file.path))


def finished(files: list[FeedFile], feed: FeedOptions) -> list[FeedFile]:
    """The files that have not changed for a while, and that no program on this machine is writing."""
    settled = [file for file in files if abs(time.time() - file.written) >= feed.settle_seconds]
    writers = psutil.process_iter(["open_files"]) if settled and not feed.path.startswith(S3) else ()
    opened = (each for process in writers for each in process.info["open_files"] or ())
    busy = {each.path for each in opened if getattr(each, "mode", "r") != "r"}  # only Linux tells the mode
    return [file for file in settled if file.path not in busy]


def fingerprint_of(path: Path) -> str:
    """A copy can keep a file's size and time of writing, so its time of change counts too."""
    with suppress(FileNotFoundError):
        return f"{(stat := path.stat()).st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return ""


def _on_disk(home: Home, given: str, pattern: str) -> Iterator[FeedFile]:
    root = (home.path / user_path(given)).resolve(strict=True)
    if not pattern and home.path.is_relative_to(root):
        raise LinernotesError(f"{root} holds the home's own files: give the feed a folder of its own")
    for match in root.glob(pattern) if pattern else [root]:
        for path in filter(Path.is_file, match.rglob("*") if match.is_dir() else [match]):
            with suppress(FileNotFoundError):  # it was renamed meanwhile
                below = path.name if path == root else path.relative_to(root).as_posix()
                fingerprint = fingerprint_of(path)  # first, so that a write in between shows as a change
                yield FeedFile(path_as_text(path), below, path.stat().st_mtime, fingerprint)


def _on_s3(home: Home, given: str, pattern: str) -> Iterator[FeedFile]:
    from pyarrow.fs import FileSelector, FileType

    from linernotes.warehouse.s3 import file_system

    storage, root = home.store.layout.storage, given.removeprefix(S3).rstrip("/")
    client, bucket = file_system(storage.s3_endpoint, storage.s3_region).fs, root.partition("/")[0]
    found = client.get_file_info(FileSelector(root, allow_not_found=True, recursive=True))
    if not found and client.get_file_info(bucket).type == FileType.NotFound:
        raise LinernotesError(f"there is no bucket {bucket!r}")
    wanted = re.compile(glob_translate(pattern.rstrip("/") or "*"))
    for info in found or [client.get_file_info(root)]:
        below = info.path.removeprefix(root).lstrip("/") or info.base_name
        if info.is_file and any(
            wanted.match(each.as_posix()) for each in (Path(below), *Path(below).parents[:-1])
        ):
            yield FeedFile(S3 + info.path, below, info.mtime_ns / 1e9, f"{info.size} {info.mtime_ns}")
