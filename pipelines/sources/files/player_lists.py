"""The playlist files of media players: M3U, PLS, cue sheets, XSPF and JSPF. Each is one playlist."""

import html
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from linernotes.features.audio.decoding import AUDIO_SUFFIXES
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.artist_side import IsStored, artist_side
from linernotes.pipelines.sources.files.located_tracks import (
    is_stream,
    label_in,
    label_parts,
    legible,
    located_track,
    split_label,
)
from linernotes.pipelines.sources.files.pasted_lines import unnumbered
from linernotes.pipelines.sources.files.playlist_fields import (
    build_playlist,
    check_length,
    credited,
    name_of_file,
)
from linernotes.pipelines.sources.files.text_files import BadValue, at_line, read_lines
from linernotes.pipelines.sources.records import MAX_TRACKS, Playlist

log = logging.getLogger("linernotes")

_EXTINF = re.compile(r"""(?i)#EXTINF:\s*(-?[\d.]*+)(?:[^,"]|"[^"]*+")*+,?(.*)""")
_M3U_FIELDS = {"#EXTALB": "album", "#EXTART": "artists", "#EXTGENRE": "tags"}
_VLC_TIME = re.compile(r"\b(start|stop)-time=([\d.]+)")
_CUE_LINE = re.compile(r'\s*(?:REM )?(INDEX 0?1|\w+)\s+(?:"(.*)"|(.*?)(?: WAVE| MP3| AIFF)?\s*$)')
_CUE_FIELDS = {"TITLE": "title", "PERFORMER": "artists", "GENRE": "tags", "DATE": "year", "ISRC": "isrc"}
_ELEMENT = re.compile(r"<(\w+)>([^<]*)")
_SERVICE = re.compile(r"(?i)^.*(?:spotify(?:\.com)?[:/]track|isrc)[:/]+|\?si=.*")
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
                fields |= {"label": found[2].strip(), "duration_ms": values.playing_time(found[1])}
            elif directive.upper() in _M3U_FIELDS:
                fields.setdefault(_M3U_FIELDS[directive.upper()], legible(text))
            elif directive.upper() == "#EXTVLCOPT":
                fields |= _vlc_times(text)
            elif directive.upper() == "#EXTVDJ":
                said = {name: html.unescape(each) for name, each in _ELEMENT.findall(legible(text))}
                title = said.get("title", "") + (f" ({said['remix']})" if said.get("remix") else "")
                artist = said.get("artist")
                fields |= {"title": title, "creator": artist, "artists": credited(artist)}
                fields.setdefault("duration_ms", values.playing_time(said.get("songlength")))
            elif directive.upper() == "#PLAYLIST":
                about["title"] = text.strip()
            elif line and not line.startswith("#"):
                yield number, line, fields
                fields = {}

    yield 1, _playlist(path, _named(path, entries(), stored), about)


def _vlc_times(options: str) -> dict[str, int]:
    return {name: values.playing_time(seconds) or 0 for name, seconds in _VLC_TIME.findall(options)}


def read_cue(path: Path) -> Iterator[tuple[int, Playlist]]:
    """Reads a cue sheet. A track ends where the next one in its file starts."""
    album: dict[str, Any] = {}
    file, fields, tracks = "", album, list[Any]()
    for number, line in enumerate(read_lines(path), start=1):
        with at_line(path, number):
            found = _CUE_LINE.match(values.text(line, "the line") or "")
        command, text = (found[1].upper(), found[2] or found[3] or "") if found else ("", "")
        if command == "FILE":  # a rip is often compressed after its sheet was written
            names = (text, *(text.rpartition(".")[0] + suffix for suffix in sorted(AUDIO_SUFFIXES)))
            file = next((name for name in names if os.path.isfile(path.parent / name)), text)  # noqa: PTH113
        elif command == "TRACK":
            fields = album | {"album": album.get("title"), "title": f"Track {len(tracks) + 1}"}
        elif command in _CUE_FIELDS:
            fields[_CUE_FIELDS[command]] = credited(text) if command == "PERFORMER" else text
        elif command.endswith("1") and (time := re.fullmatch(r"(\d+:\d\d):(\d\d)", text)):
            fields["start"] = (values.playing_time(time[1]) or 0) + int(time[2]) * 1000 // 75  # CD frames
            tracks.append((number, file, fields))
    for (_, file, fields), (_, next_file, following) in pairwise(tracks):
        if file == next_file:
            fields |= {"stop": (stop := following["start"]), "duration_ms": max(0, stop - fields["start"])}
    yield 1, _playlist(path, tracks, {"title": album.get("title")})


def read_pls(path: Path, stored: IsStored) -> Iterator[tuple[int, Playlist]]:
    entries: dict[int, dict[str, Any]] = defaultdict(dict)
    for number, line in enumerate(read_lines(path), start=1):
        if found := _PLS_LINE.match(line.strip()):
            with at_line(path, number):
                entries[int(found[2])] |= {found[1].lower(): values.text(found[3], found[1]), "line": number}
                check_length(len(entries))

    def entry(said: Mapping[str, Any]) -> Entry:
        fields = {"label": said.get("title"), "duration_ms": values.playing_time(said.get("length"))}
        return said["line"], said.get("file") or "", fields

    listed = (entry(entries[number]) for number in sorted(entries))
    yield 1, _playlist(path, _named(path, listed, stored), {})


def xspf_playlist(path: Path, root: Element) -> Playlist:
    """Reads an XSPF playlist, which has the same fields as JSPF."""

    def fields(element: Element) -> dict[str, Any]:
        return {child.tag.rpartition("}")[2]: (child.text or "").strip() for child in reversed(element)}

    tracks = [
        fields(track) | {"vlc": " ".join(each.text or "" for each in track.iterfind(".//{*}option"))}
        for track in root.iterfind("{*}trackList/{*}track")
    ]
    return jspf_playlist(path, fields(root) | {"track": tracks})


def jspf_playlist(path: Path, document: Mapping[str, Any]) -> Playlist:
    def entry(track: Any) -> Entry:
        if not isinstance(track, Mapping):
            raise BadValue("a track should be a JSON object")
        said = {key: legible(values.text(track.get(key), key) or "") for key in ("title", "creator", "album")}
        fields = said | {"artists": credited(said["creator"]), "duration_ms": track.get("duration")}
        location, uri = ((*values.texts(track.get(name), name), "")[0] for name in ("location", "identifier"))
        if uri and not said["title"] and (not location or is_stream(location, {})):
            location, fields["isrc" if "isrc" in uri.lower() else "id"] = "", _SERVICE.sub("", uri)
        return 1, location, fields | _vlc_times(str(track.get("vlc")))

    names = {"title": "title", "description": "annotation", "owner": "creator"}
    about = {ours: document.get(theirs) for ours, theirs in names.items()}
    with at_line(path, 1):
        if not isinstance(listed := document.get("track", []), list):
            raise BadValue("`track` should be a list")
        return _playlist(path, map(entry, listed), about)


def _named(path: Path, entries: Iterable[Entry], stored: IsStored) -> Iterator[Entry]:
    """Names the entries by their labels, which may be "Title - Artist", as Apple Music writes them."""
    listed = dict(enumerate(islice(entries, MAX_TRACKS + 1)))
    places = {at: place for at, (_, place, fields) in listed.items() if not fields.get("creator")}
    labels = unnumbered({at: label for at in places if (label := listed[at][2].get("label"))})
    parts = {at: label_parts(labels.get(at) or label_in(place)[0]) for at, place in places.items()}
    parted = {at: each for at, each in parts.items() if each[1:]}
    sides = [[each[end] for each in parted.values()] for end in (0, -1)]
    is_title_first = bool(parted and artist_side(path, sides, stored, [places[at] for at in parted]))
    for at, (line, place, fields) in listed.items():
        named = {key: each for key, each in split_label(labels.get(at, ""), is_title_first).items() if each}
        yield line, place, {**fields, **named, "is_title_first": is_title_first}


def _playlist(path: Path, entries: Iterable[Entry], about: Mapping[str, Any]) -> Playlist:
    name, tracks, streams = name_of_file(path), [], 0
    for line, location, fields in entries:
        with at_line(path, line):
            if is_stream(location, fields):
                streams += 1
            else:
                tracks.append(located_track(path.parent, location, fields))
            check_length(len(tracks) + streams)
    if streams:
        log.warning("%s: skipped %d radio streams, which are not tracks", path, streams)
    with at_line(path, 1):
        if not tracks:
            raise BadValue("the file lists no tracks")
        return build_playlist({**about, "title": about.get("title") or name}, tracks, name)
