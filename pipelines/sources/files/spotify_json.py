"""Spotify's JSON: the files of "Download your data", and saved replies of its Web API."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus

from linernotes.pipelines.sources.files.playlist_fields import (
    build_playlist,
    build_track,
    name_of_file,
    numbered_apart,
)
from linernotes.pipelines.sources.files.text_files import BadValue
from linernotes.pipelines.sources.records import Playlist, Track
from linernotes.pipelines.sources.services.http import UnexpectedReply
from linernotes.pipelines.sources.services.spotify import tracks_on_page

log = logging.getLogger("linernotes")


def spotify_playlists(path: Path, document: Mapping[str, Any]) -> list[Playlist] | None:
    """The playlists in one of Spotify's JSON files, or None if the document is not Spotify's."""
    pages = (document.get("items"), document.get("tracks"), document)
    listed = [each for each in pages if isinstance(each, Mapping) and isinstance(each.get("items"), list)]
    try:
        if isinstance(document.get("playlists"), list):
            return list(_account_playlists(document["playlists"]))
        if "bannedTracks" in document:  # YourLibrary.json
            tracks = [_library_track(each) for each in document["tracks"]]
            return [build_playlist({"title": "Liked Songs"}, tracks, "Liked Songs")]
        return [_api_playlist(path, document, listed[0])] if listed else None
    except UnexpectedReply as error:
        raise BadValue(str(error).replace("Spotify sent", "it has")) from error
    except (AttributeError, KeyError, TypeError) as error:
        raise BadValue("it is not laid out as Spotify's files are") from error


def _api_playlist(path: Path, head: Mapping[str, Any], page: Mapping[str, Any]) -> Playlist:
    if page.get("next"):
        log.warning("%s has only the first page of its playlist's tracks", path)
    name, tracks = name_of_file(path), [replace(track, service=None) for track in tracks_on_page(page)]
    about = {
        "id": head.get("id") or None,
        "title": head.get("name") or head.get("id") or name,
        "description": head.get("description"),
        "owner": (head.get("owner") or {}).get("id"),
        "followers": head.get("followers"),
    }
    return build_playlist(about, tracks, name)


def _account_playlists(listed: list[Any]) -> Iterator[Playlist]:
    """The playlists of an account's export, with their names as ids. Empty ones are left out."""
    for name, each in zip(numbered_apart(each["name"] or "Untitled" for each in listed), listed, strict=True):
        if tracks := [track for item in each["items"] if (track := _account_track(item))]:
            about = {"title": each["name"] or name, "description": each.get("description")}
            yield build_playlist(about | {"followers": each.get("numberOfFollowers")}, tracks, name)


def _account_track(item: Mapping[str, Any]) -> Track | None:
    if track := item.get("track"):
        names = {"track": "trackName", "artist": "artistName", "album": "albumName", "uri": "trackUri"}
        return _library_track({ours: track.get(theirs) for ours, theirs in names.items()})
    parts = list(map(unquote_plus, (item.get("localTrack") or {}).get("uri", "").split(":")))
    if len(parts) == 6 and parts[4]:  # spotify:local:ARTIST:ALBUM:TITLE:SECONDS
        return _library_track({"artist": parts[2], "album": parts[3], "track": parts[4]})
    return None


def _library_track(track: Mapping[str, Any]) -> Track:
    track_id = (track.get("uri") or "").partition("spotify:track:")[2]
    return build_track({**track, "id": track_id, "title": track.get("track")}, Path())
