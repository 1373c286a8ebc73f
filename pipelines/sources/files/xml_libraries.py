"""XML files: an iTunes or Apple Music library, a Rekordbox collection, or an XSPF playlist."""

import plistlib
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ExpatError

from defusedxml import DefusedXmlException, ElementTree

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.located_tracks import located_track
from linernotes.pipelines.sources.files.player_lists import xspf_playlist
from linernotes.pipelines.sources.files.playlist_fields import (
    VARIOUS,
    build_playlist,
    credited,
    name_of_file,
    numbered_apart,
)
from linernotes.pipelines.sources.files.text_files import BadValue, read_document
from linernotes.pipelines.sources.records import Playlist, Track, catalogue

_DEEPEST = 100
_NOT_MUSIC = ("Podcast", "Movie", "TV Show", "Audiobook")
_NOT_THE_USERS = ("Master", "Distinguished Kind", "Folder")

Listed = tuple[str, dict[str, Any], list[str]]
"""A playlist's name, its fields, and the keys of its tracks."""


def read_xml(path: Path) -> Iterator[tuple[int, Playlist]]:
    content = read_document(path).lstrip()
    try:
        _, root = next(ElementTree.iterparse(BytesIO(content), ("start",)))
        kind = root.tag.rpartition("}")[2]
        if kind == "plist":
            playlists = _library(path, *_itunes(path, plistlib.loads(content, fmt=plistlib.FMT_XML)))
        elif kind == "DJ_PLAYLISTS":
            playlists = _library(path, *_rekordbox(path, _parsed(content)))
        elif kind == "playlist":
            playlists = [xspf_playlist(path, _parsed(content))]
        else:
            raise BadValue("this XML is not from iTunes, Apple Music or Rekordbox, nor is it XSPF")
    except DefusedXmlException as error:
        raise LinernotesError(f"{path} declares XML entities, which are not read") from error
    except (ParseError, ExpatError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise LinernotesError(f"{path}: malformed XML ({error})") from error
    except BadValue as error:
        raise LinernotesError(f"{path}: {error}") from error
    yield from ((1, playlist) for playlist in playlists)


def _parsed(content: bytes) -> Element:
    depth = 0
    for event, element in ElementTree.iterparse(BytesIO(content), ("start", "end")):  # noqa: B007
        if (depth := depth + (1 if event == "start" else -1)) > _DEEPEST:
            raise BadValue(f"the XML is nested more than {_DEEPEST} deep")
    return element


def _library(path: Path, tracks: Mapping[str, Track], listed: Sequence[Listed]) -> list[Playlist]:
    """A library's playlists, and a catalogue of its other tracks. Without playlists, it is one itself."""
    if not tracks:
        return []
    members = [(name, fields, [key for key in keys if key in tracks]) for name, fields, keys in listed]
    file = name_of_file(path)
    members = [each for each in members if each[2]] or [(file, {"title": file}, list(tracks))]
    playlists = [
        build_playlist(fields, [tracks[key] for key in keys], name)
        for name, (_, fields, keys) in zip(numbered_apart(each[0] for each in members), members, strict=True)
    ]
    used = {key for *_, keys in members for key in keys}
    return [*playlists, *catalogue(track for key, track in tracks.items() if key not in used)]


def _track(path: Path, named: Mapping[str, Any], length: int | None, bpm: Any) -> Track:
    """Builds a track from the fields that both kinds of library have."""
    fields = {
        "title": named.get("Name"),
        "artists": credited(named.get("Artist") or named.get("Album Artist")),
        "album": named.get("Album"),
        "album_artist": VARIOUS if named.get("Compilation") else named.get("Album Artist"),
        "tags": [named.get("Genre")],
        "year": named.get("Year"),
        "duration_ms": length,
        "values": {"tempo": tempo} if (tempo := values.number(bpm, "BPM", decimal_comma=True)) else None,
    }
    return located_track(path.parent, named.get("Location", ""), fields)


def _itunes(path: Path, library: Mapping[str, Any]) -> tuple[dict[str, Track], list[Listed]]:
    tracks = {
        key: _track(path, track, track.get("Total Time"), track.get("BPM"))
        for key, track in library.get("Tracks", {}).items()
        if not any(map(track.get, _NOT_MUSIC)) and (track.get("Name") or track.get("Location"))
    }
    listed = [
        (
            str(name := each.get("Name")),
            {"id": each.get("Playlist Persistent ID"), "title": name, "description": each.get("Description")},
            [str(item.get("Track ID")) for item in each.get("Playlist Items", ())],
        )
        for each in library.get("Playlists", ())
        if not any(map(each.get, _NOT_THE_USERS))
    ]
    return tracks, listed


def _rekordbox(path: Path, root: Element) -> tuple[dict[str, Track], list[Listed]]:
    entries = [each.attrib for each in root.iterfind("COLLECTION/TRACK")]
    tracks = {
        each["TrackID"]: _track(
            path, each, values.playing_time(each.get("TotalTime")), each.get("AverageBpm")
        )
        for each in entries
    }
    by_location = {each.get("Location"): each["TrackID"] for each in entries}

    def below(folder: Element, trail: str) -> Iterator[Listed]:
        for node in folder.iterfind("NODE"):
            name, keys = node.get("Name", ""), [each.get("Key", "") for each in node.iterfind("TRACK")]
            yield trail + name, {"title": name}, [by_location.get(key, key) for key in keys]
            yield from below(node, f"{trail}{name}/")

    return tracks, [each for top in root.iterfind("PLAYLISTS/NODE") for each in below(top, "")]
