"""Reads a playlist file in whichever format its name says."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.tables import NoHeader
from linernotes.pipelines.sources.files.pasted_list import read_pasted_list
from linernotes.pipelines.sources.files.playlist_tables import read_csv_playlists
from linernotes.pipelines.sources.files.playlist_json import read_json_playlists
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT, plain_suffix
from linernotes.pipelines.sources.records import Playlist


def _read_text(path: Path) -> Iterator[tuple[int, Playlist]]:
    try:
        yield from read_csv_playlists(path)
    except NoHeader:
        yield from read_pasted_list(path)


_READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_playlists),
    **dict.fromkeys((".csv", ".tsv"), read_csv_playlists),
    ".txt": _read_text,
}


def is_playlist_file(path: Path) -> bool:
    return plain_suffix(path) in _READERS


def read_playlists(*paths: Path) -> Iterator[Playlist]:
    """One id and date may not have two contents, since only one could be kept."""
    seen: dict[tuple[str, datetime | None], tuple[str, int]] = {}
    for path in paths:
        reader = read_pasted_list if path == STANDARD_INPUT else _READERS.get(plain_suffix(path))
        if reader is None:
            raise LinernotesError(
                f"{path}: a playlist file's name ends in {', '.join(_READERS)}, or that and .gz"
            )
        line = None
        for line, playlist in reader(path):
            here = f"{path}, line {line}"
            first, content = seen.setdefault((playlist.id, playlist.observed_at), (here, hash(playlist)))
            if content != hash(playlist):
                raise LinernotesError(
                    f"{here}: playlist {playlist.id!r} differs from the one in {first}. "
                    "Give each its own id or snapshot_date"
                )
            yield playlist
        if line is None:
            raise LinernotesError(f"{path} holds no playlists")
