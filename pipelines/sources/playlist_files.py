"""Reads a playlist file in whichever format its name says."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pipelines.sources.playlist_csv import read_csv_playlists
from pipelines.sources.playlist_json import read_json_playlists
from pipelines.sources.records import Playlist
from pipelines.sources.text_files import plain_suffix
from warehouse.errors import LinernotesError

_READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_playlists),
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_csv_playlists),
}


def is_playlist_file(path: Path) -> bool:
    return plain_suffix(path) in _READERS


def read_playlists(path: Path) -> Iterator[Playlist]:
    if not is_playlist_file(path):
        raise LinernotesError(
            f"{path}: a playlist file's name ends in {', '.join(_READERS)}, or that and .gz"
        )
    seen: dict[tuple[str, datetime | None], tuple[int, int]] = {}
    for line, playlist in _READERS[plain_suffix(path)](path):
        first_line, content = seen.setdefault((playlist.id, playlist.observed_at), (line, hash(playlist)))
        if content != hash(playlist):
            raise LinernotesError(
                f"{path}, line {line}: playlist {playlist.id!r} differs from the one on line {first_line}. "
                "Give each its own id or snapshot_date"
            )
        yield playlist
    if not seen:
        raise LinernotesError(f"{path} holds no playlists")
