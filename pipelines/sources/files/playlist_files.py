"""Reads a playlist file in whichever format its name says."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.features.audio.decoding import AUDIO_SUFFIXES
from linernotes.pipelines.sources.files.artist_side import IsStored
from linernotes.pipelines.sources.files.audio_folders import read_audio
from linernotes.pipelines.sources.files.grids import PARQUET_SUFFIXES, parquet_columns, parquet_rows
from linernotes.pipelines.sources.files.pasted_list import read_pasted_list
from linernotes.pipelines.sources.files.player_lists import read_cue, read_m3u, read_pls
from linernotes.pipelines.sources.files.playlist_json import playlists_from, read_json_playlists
from linernotes.pipelines.sources.files.playlist_tables import read_playlist_table
from linernotes.pipelines.sources.files.tables import NoHeader
from linernotes.pipelines.sources.files.text_files import plain_suffix, read_lines
from linernotes.pipelines.sources.files.xml_libraries import read_xml
from linernotes.pipelines.sources.records import Playlist

Found = Iterator[tuple[int, Playlist]]


def _read_text(path: Path, as_catalogue: bool, stored: IsStored) -> Found:
    # Only a paste is a Markdown table, or numbers its tracks under "Track".
    head = "".join(line[:1000] for line in islice(read_lines(path), 50))
    is_paste = re.search(r"(?im)--[: ]*\|[: ]*--|^track\t(?:.*\t)?title\b", head)
    try:
        yield from read_pasted_list(path, stored) if is_paste else read_playlist_table(path, as_catalogue)
    except NoHeader:
        yield from read_pasted_list(path, stored)


def _read_parquet(path: Path, as_catalogue: bool, _: IsStored) -> Found:
    """Reads playlists from Parquet: a row per track, or a row per playlist with a list of `tracks`."""
    if "tracks" in (columns := parquet_columns(path)):
        return playlists_from(path, parquet_rows(path, columns), as_catalogue)
    return read_playlist_table(path, as_catalogue)


# The formats that can hold more tracks than a playlist are told when they are read as a catalogue.
_READERS: dict[str, Callable[[Path, bool, IsStored], Found]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ".jspf"), lambda *args: read_json_playlists(*args[:2])),
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), lambda *args: read_playlist_table(*args[:2])),
    **dict.fromkeys(PARQUET_SUFFIXES, _read_parquet),
    ".txt": _read_text,
    **dict.fromkeys((".m3u", ".m3u8"), lambda path, _, stored: read_m3u(path, stored)),
    ".pls": lambda path, _, stored: read_pls(path, stored),
    **dict.fromkeys((".xml", ".xspf"), lambda path, *_: read_xml(path)),
    ".cue": lambda path, *_: read_cue(path),
}


def is_playlist_file(path: Path) -> bool:
    return plain_suffix(path) in _READERS


def _read(path: Path, as_catalogue: bool, stored: IsStored) -> Found:
    if (path / "playlist.json").is_file():  # the layout of PlayNTell's own input
        path /= "playlist.json"
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        return read_audio(path, as_catalogue)
    if plain_suffix(path) not in _READERS:
        raise LinernotesError(
            f"{path}: a playlist file's name ends in {', '.join(_READERS)}, or that and .gz"
        )
    return _READERS[plain_suffix(path)](path, as_catalogue, stored)


def read_playlists(
    path: Path, as_catalogue: bool = False, stored: IsStored = lambda _: False
) -> Iterator[Playlist]:
    """Reads playlists from a file of any known format. Refuses two different ones of the same id and date."""
    seen: dict[tuple[str, datetime | None], tuple[int, int]] = {}
    line = None
    for line, playlist in _read(path, as_catalogue, stored):
        if as_catalogue or playlist.is_catalogue:
            yield replace(playlist, is_catalogue=True)
            continue
        first, content = seen.setdefault((playlist.id, playlist.observed_at), (line, own := hash(playlist)))
        if content != own:
            raise LinernotesError(
                f"{path}, line {line}: playlist {playlist.id!r} differs from the one in line {first}. "
                "Give each its own id or snapshot_date"
            )
        yield playlist
    if line is None:
        raise LinernotesError(f"{path} holds no playlists")
