"""The playlist files of media players: M3U, PLS, XSPF and JSPF. Each is one playlist."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.artist_side import IsStored, artist_side
from linernotes.pipelines.sources.files.located_tracks import is_stream, located_track, split_label
from linernotes.pipelines.sources.files.playlist_fields import (
    MADE_UP_ID,
    build_playlist,
    check_length,
    credited,
    name_of_file,
)
from linernotes.pipelines.sources.files.text_files import BadValue, at_line, read_lines
from linernotes.pipelines.sources.records import MAX_TRACKS, Playlist, Track

log = logging.getLogger("linernotes")

_EXTINF = re.compile(r"""(?i)#EXTINF:\s*(-?[\d.]*+)(?:[^,"]|"[^"]*+")*+,?(.*)""")
_M3U_FIELDS = {"#EXTALB": "album", "#EXTART": "artists", "#EXTGENRE": "tags"}
_PLS_LINE = re.compile(r"(?i)(file|title|length)(\d{1,9})\s*=(.*)")

Entry = tuple[int, str, Mapping[str, Any]]
"""Its line, its location, and its fields."""


def read_m3u(path: Path, stored: IsStored) -> Iterator[tuple[int, Playlist]]:
    about: dict[str, Any] = {}

    def entries() -> Iterator[Entry]:
        fields: dict[str, Any] = {}
        for number, line in enumerate(map(str.strip, read_lines(path)), start=1):
            directive, _, text = line.partition(":")
            with at_line(path, number):
                values.text(line, "the line")
            if found := _EXTINF.match(line):
                label = {name: value for name, value in split_label(found[2]).items() if value}
                fields |= label | {"duration_ms": values.playing_time(found[1])}
            elif directive.upper() in _M3U_FIELDS:
                fields.setdefault(_M3U_FIELDS[directive.upper()], text)
            elif directive.upper() == "#PLAYLIST":
                about["title"] = text.strip()
            elif line and not line.startswith("#"):
                yield number, line, fields
                fields = {}

    yield 1, _playlist(path, _tracks(path, _artist_first(path, entries(), stored)), about)


def read_pls(path: Path, stored: IsStored) -> Iterator[tuple[int, Playlist]]:
    entries: dict[int, dict[str, Any]] = defaultdict(dict)
    for number, line in enumerate(read_lines(path), start=1):
        if found := _PLS_LINE.match(line.strip()):
            with at_line(path, number):
                entries[int(found[2])] |= {
                    found[1].lower(): values.text(found[3], found[1]) or "",
                    "line": number,
                }
                check_length(len(entries))
    listed = (
        (
            each["line"],
            each.get("file", ""),
            split_label(each.get("title", "")) | {"duration_ms": values.playing_time(each.get("length"))},
        )
        for _, each in sorted(entries.items())
    )
    yield 1, _playlist(path, _tracks(path, _artist_first(path, listed, stored)), {})


def xspf_playlist(path: Path, root: Element) -> Playlist:
    """Reads an XSPF playlist, which has the same fields as JSPF."""

    def fields(element: Element) -> dict[str, Any]:
        return {child.tag.rpartition("}")[2]: (child.text or "").strip() for child in reversed(element)}

    tracks = [fields(track) for track in root.iterfind("{*}trackList/{*}track")]
    return jspf_playlist(path, fields(root) | {"track": tracks})


def jspf_playlist(path: Path, document: Mapping[str, Any]) -> Playlist:
    def entry(track: Any) -> Entry:
        if not isinstance(track, Mapping):
            raise BadValue("a track should be a JSON object")
        fields = {
            "title": track.get("title"),
            "artists": credited(track.get("creator")),
            "album": track.get("album"),
            "duration_ms": track.get("duration"),
        }
        return 1, next(iter(values.texts(track.get("location"), "location")), ""), fields

    with at_line(path, 1):
        if not isinstance(listed := document.get("track", []), list):
            raise BadValue("`track` should be a list")
        tracks = _tracks(path, map(entry, listed))
    about = {
        "title": document.get("title"),
        "description": document.get("annotation"),
        "owner": document.get("creator"),
    }
    return _playlist(path, tracks, about)


def _artist_first(path: Path, entries: Iterable[Entry], stored: IsStored) -> list[Entry]:
    """The entries, named anew if their labels are "Title - Artist", as Apple Music writes them."""
    listed = [(line, location, dict(fields)) for line, location, fields in islice(entries, MAX_TRACKS + 1)]
    named = [(place, fields, fields["label"]) for _, place, fields in listed if fields.get("label")]
    sides = [[parts[end] for *_, parts in named] for end in (0, -1)]
    if named and artist_side(path, sides, stored, [place for place, *_ in named]):
        for _, fields, (*title, artist) in named:
            fields |= {"title": " - ".join(title), "artists": credited(artist)}
    return list(listed)


def _tracks(path: Path, entries: Iterable[Entry]) -> list[Track]:
    tracks, streams = [], 0
    for line, location, fields in entries:
        with at_line(path, line):
            if is_stream(location, fields.get("duration_ms")) and not fields.get("album"):
                streams += 1
            else:
                tracks.append(located_track(path.parent, location, fields))
            check_length(len(tracks) + streams)
    if streams:
        log.warning("%s: skipped %d radio streams, which are not tracks", path, streams)
    return tracks


def _playlist(path: Path, tracks: list[Track], about: Mapping[str, Any]) -> Playlist:
    name = name_of_file(path)
    with at_line(path, 1):
        if not tracks:
            raise BadValue("the file lists no tracks")
        return build_playlist({**about, MADE_UP_ID: name, "title": about.get("title") or name}, tracks)
