"""Playlists in JSON: one per line, a list of them, or one alone, as in PlayNTell's `playlist.json`.

JSPF and Spotify's files are told by their keys. A Parquet file may hold the same records.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from linernotes.pipelines.sources.files.json_files import json_values
from linernotes.pipelines.sources.files.player_lists import jspf_playlist
from linernotes.pipelines.sources.files.playlist_fields import (
    build_playlist,
    build_track,
    check_length,
    name_of_file,
)
from linernotes.pipelines.sources.files.spotify_json import spotify_playlists
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Playlist, Track, catalogue


def read_json_playlists(path: Path, as_catalogue: bool = False) -> Iterator[tuple[int, Playlist]]:
    return playlists_from(path, json_values(path), as_catalogue)


def playlists_from(
    path: Path, records: Iterable[tuple[int, Any]], as_catalogue: bool
) -> Iterator[tuple[int, Playlist]]:
    """Builds playlists from JSON records. Records that are tracks make one playlist together."""
    loose: list[Track] = []
    for line, value in records:
        with at_line(path, line):
            fields = _fields(value, "a playlist")
            if isinstance(fields.get("playlist"), Mapping):
                found = [jspf_playlist(path, fields["playlist"])]
            elif spotifys := spotify_playlists(path, fields):
                found = spotifys
            elif isinstance(fields.get("tracks"), list):
                tracks = tracks_from(fields["tracks"], path.parent)
                found = [build_playlist({"id": fields.get("playlist_id")} | fields, tracks)]
            elif as_catalogue:
                found = list(catalogue(tracks_from([_as_track(fields)], path.parent)))
            elif fields.keys() & {"artist", "artists", "audio", "isrc"} and "playlist_id" not in fields:
                loose += tracks_from([_as_track(fields)], path.parent)
                check_length(len(loose))
                continue
            else:
                raise BadValue("the playlist has no list of `tracks`")
        yield from ((line, playlist) for playlist in found)
    if loose:
        yield 1, Playlist(name_of_file(path), tuple(loose), title=name_of_file(path), id_is_made_up=True)


def _as_track(fields: dict[str, Any]) -> dict[str, Any]:
    return {"id": fields.get("track_id"), "title": fields.get("track_title")} | fields


def tracks_from(entries: list[Any], folder: Path) -> list[Track]:
    """Builds tracks from JSON entries. Relative audio paths start at `folder`."""
    check_length(len(entries))
    return [build_track(_fields(entry, "a track"), folder) for entry in entries]


@lru_cache(maxsize=1024)
def _field_name(key: str) -> str:
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower()


@lru_cache(maxsize=64)
def _are_plain(keys: tuple[Any, ...]) -> bool:
    return all(_field_name(str(key)) == key for key in keys)


def _fields(value: Any, what: str) -> dict[str, Any]:
    if type(value) is dict and _are_plain(tuple(value)):
        return value
    if not isinstance(value, Mapping):
        raise BadValue(f"{what} should be a JSON object")
    return {_field_name(str(key)): item for key, item in value.items()} | dict(value)
