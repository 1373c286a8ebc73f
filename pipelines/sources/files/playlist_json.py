"""Playlists in JSON: one per line, a list of them, or one alone, as in PlayNTell's `playlist.json`."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from linernotes.pipelines.sources.files.json_files import json_values
from linernotes.pipelines.sources.files.playlist_fields import build_playlist, build_track, check_length
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Playlist, Track


def read_json_playlists(path: Path) -> Iterator[tuple[int, Playlist]]:
    for line, value in json_values(path):
        with at_line(path, line):
            fields = _fields(value, "a playlist")
            entries = fields.get("tracks")
            if not isinstance(entries, list):
                raise BadValue("the playlist has no list of `tracks`")
            playlist = build_playlist(fields, tracks_from(entries, path.parent))
        yield line, playlist


def tracks_from(entries: list[Any], folder: Path) -> list[Track]:
    """Audio paths start at `folder`."""
    check_length(len(entries))
    return [build_track(_fields(entry, "a track"), folder) for entry in entries]


@lru_cache(maxsize=1024)
def _field_name(key: str) -> str:
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower()


def _fields(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise BadValue(f"{what} should be a JSON object")
    return {_field_name(str(key)): item for key, item in value.items()} | dict(value)
