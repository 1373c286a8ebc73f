"""Reads a playlist file in whichever format its name says."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.playlist_csv import read_csv_playlists
from linernotes.pipelines.sources.files.playlist_json import read_json_playlists
from linernotes.pipelines.sources.files.text_files import plain_suffix
from linernotes.pipelines.sources.records import Playlist

_READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_playlists),
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_csv_playlists),
}


def is_playlist_file(path: Path) -> bool:
    return plain_suffix(path) in _READERS


def read_playlists(*paths: Path) -> Iterator[Playlist]:
    """One id and date may not have two contents, since only one could be kept."""
    seen: dict[tuple[str, datetime | None], tuple[str, int]] = {}
    for path in paths:
        if not is_playlist_file(path):
            raise LinernotesError(
                f"{path}: a playlist file's name ends in {', '.join(_READERS)}, or that and .gz"
            )
        line = None
        for line, playlist in _READERS[plain_suffix(path)](path):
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
