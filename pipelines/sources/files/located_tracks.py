"""Tracks that a player's playlist names by a file, which may or may not be on this machine."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from linernotes.features.audio.decoding import AUDIO_SUFFIXES
from linernotes.features.audio.file_tags import read_file_tags
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.playlist_fields import VARIOUS, build_track, credited
from linernotes.pipelines.sources.records import Track
from linernotes.runtime.paths import as_on_disk, is_url, path_as_text

_POSITION = re.compile(
    r"^(?:(?:\d{1,2}-)?(?:\d{1,3}(?:\s*[.-]\s+|\.(?=\D))|\d\d[ _](?!Cent\b))|(?:\(\d\d\)|[A-D]\d\.?) (?!- ))"
)
_DISC = re.compile(r"(?i)(?:cd|dis[ck]) ?\d+")
_NOT_AN_ARTIST = re.compile(
    r"(?i)music|my music|media|home|users?|downloads|compilations|various artists|\w:|\.*|/"
)
_ORIGINAL_DATES = ("originaldate", "originalyear", "tdor", "tory", "tor", "originalreleaseyear")
_TRACK_PAGE = re.compile(r"/(?:track|song|recording)s?/|[?&]v=|youtu\.be/|soundcloud\.com/")
_ESCAPE = re.compile(r"%(?:2[\dA-Fa-f]|3[A-F]|5[B-D]|[C-Fc-f][\dA-Fa-f]%[89ABab])")  # but not "100%Fun"


def legible(label: str) -> str:
    """A player's text without percent escapes, as VLC writes them, or invisible marks of direction."""
    return re.sub("[\u200b\u200e\u200f\u202a-\u202e]", "", unquote(label) if _ESCAPE.search(label) else label)


def label_parts(label: str) -> list[str]:
    """The parts of "Artist - Title". In "Artist - Album - 01 - Title", the album and number are left out."""
    label = re.sub(r" - (?:.{1,200} - )?\d\d - ", " - ", legible(label).strip().removeprefix("- "))
    stem, suffix = os.path.splitext(label)  # noqa: PTH122
    return re.split(r"\s[-–—]\s", stem if suffix.lower() in AUDIO_SUFFIXES else label)


def split_label(label: str, is_title_first: bool = False) -> dict[str, Any]:
    """Splits "Artist - Title" into a track's fields."""
    parts = label_parts(label)
    artists = credited(parts.pop(-1 if is_title_first else 0)) if parts[1:] else []
    return {"artists": artists, "title": " - ".join(parts)}


def label_in(location: str) -> tuple[str, bool]:
    """A file's name without its position and ending, and whether it had a position."""
    path = PurePosixPath(location.replace("\\", "/"))
    stem = path.stem if re.fullmatch(r"\.\w{2,4}", path.suffix) else path.name
    name = _POSITION.sub("", stem) or stem
    return name if " " in name else name.replace("_", " "), name != stem


def is_stream(location: str, fields: Mapping[str, Any]) -> bool:
    """Whether an entry is a radio station, which has no length, album, file's name or track's page."""
    is_file = PurePosixPath(location.partition("?")[0]).suffix.lower() in AUDIO_SUFFIXES
    is_page = fields.get("title") and _TRACK_PAGE.search(location)
    is_described = any(map(fields.get, ("duration_ms", "album", "creator")))
    return bool(re.match(r"(?i)(?:http|mms|rt)\w*://", location)) and not (is_file or is_page or is_described)


def located_track(folder: Path, location: str, fields: Mapping[str, Any]) -> Track:
    """The track at a location, named by the playlist, else by the file's tags, else by its path.

    If the file is missing, the track gets no audio.
    """
    given = {name: value for name, value in fields.items() if value and value != [""]}
    if location.startswith("s3://"):
        given["audio"] = location + _part(given)
        return build_track(_named_by_path(location, given) | given, folder)
    for spelling in (location, unquote(location)):
        path = values.path_from(folder, spelling, "location")
        if path and not is_url(path) and os.path.isfile(file := as_on_disk(Path(path))):  # noqa: PTH113
            return file_track(file, given)
    is_quoted = is_url(location) or (" " not in location and "%" in location)
    return build_track(_named_by_path(unquote(location) if is_quoted else location, given) | given, folder)


def file_track(file: Path, given: Mapping[str, Any]) -> Track:
    """The track of an audio file, named by `given`, or else by its tags or its name."""
    tags = {} if {"title", "artists"} <= given.keys() and not _part(given) else read_file_tags(file)
    is_compilation = "1" in map(tags.get, ("compilation", "tcmp", "cpil"))
    own = {
        "title": tags.get("title"),
        "artists": credited(tags.get("artist") or tags.get("albumartist")),
        "album": tags.get("album"),
        "isrc": tags.get("isrc"),
        "tags": tags.get("genre"),
        "album_artist": VARIOUS if is_compilation else tags.get("albumartist"),
        "original_year": next(filter(None, map(tags.get, _ORIGINAL_DATES)), None),
        "year": tags.get("year") or tags.get("date"),
        "duration_ms": max(0, (given.get("stop") or int(tags.get("duration_ms", 0))) - given.get("start", 0)),
    }
    known = {name: value for name, value in own.items() if value and value != [""]} | dict(given)
    name = os.fsencode(file.name).decode(errors="replace")
    track = build_track(_named_by_path(name, known) | known, file.parent)
    return replace(track, audio_path=path_as_text(file) + _part(given))


def _part(given: Mapping[str, Any]) -> str:
    """The end of an address that plays from `start` to `stop`, which are in milliseconds."""
    start, stop = given.get("start", 0), given.get("stop")
    return f"#t={start / 1000}" + (f",{stop / 1000}" if stop else "") if start or stop else ""


def _named_by_path(location: str, known: Mapping[str, Any]) -> dict[str, Any]:
    """A track's fields from "Artist - Title.mp3", or from "Artist/Album/01 Title.mp3"."""
    if known.get("title") and known.get("artists"):
        return {}
    label, has_position = label_in(location)
    fields = split_label(label, bool(known.get("is_title_first")))
    if known.get("title", fields["title"]) != fields["title"]:  # then the path is about something else
        return {}
    folders = [each for each in re.split(r"[/\\]", location)[:-1] if not _DISC.fullmatch(each)]
    *_, artist, album = "", "", *folders
    if has_position and not fields["artists"] and not _NOT_AN_ARTIST.fullmatch(artist):
        fields |= {"artists": [artist], "album": album}
    return fields
