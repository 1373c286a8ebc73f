"""Exportify's CSV files: one playlist each, named only by the file, and without a description."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.playlist_fields import check_length, name_of_file
from linernotes.pipelines.sources.files.tables import FileTable, Header, Row, names_of
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Album, Playlist, Track, plain_isrc

log = logging.getLogger("linernotes")

_VALUES = (
    "danceability", "energy", "key", "loudness", "mode", "speechiness", "acousticness", "instrumentalness",
    "liveness", "valence", "tempo", "time_signature",
)  # fmt: skip
_COLUMNS: dict[str, tuple[str, ...]] = {
    "uri": ("Track URI", "Spotify URI"),
    "bare_id": ("Spotify ID", "Track ID"),
    "title": ("Track Name",),
    "artist_uris": ("Artist URI(s)",),
    "artists": ("Artist Name(s)",),
    "old_artists": ("Artist Name",),
    "album_uri": (),
    "album": ("Album Name",),
    "album_artists": ("Album Artist Name(s)",),
    "released": ("Album Release Date", "Release Date"),
    "duration_ms": ("Track Duration (ms)", "Duration (ms)"),
    "isrc": (),
    "genres": ("Artist Genres",),
    **dict.fromkeys(_VALUES, ()),
}
# exportify.app translates its headers but keeps their order.
_APP_ORDER: Header = [
    "uri", "title", "artist_uris", "artists", "album_uri", "album", None, "album_artists", "released",
    None, None, None, "duration_ms", None, None, None, "isrc",
]  # fmt: skip
_APP_SEPARATOR = r"(?<!\\), "
_UNDEFINED = "undefined"  # JavaScript's word for what Spotify left out
_URI = re.compile(r"spotify:(track|local|episode):(.*)")


def recognise(headers: list[str], first_row: list[str]) -> Header | None:
    named = names_of(headers, _COLUMNS)
    has_uris = bool(first_row and _URI.match(first_row[0].strip()))
    if {"title", "artists"} <= set(named) or (has_uris and {"uri", "title"} <= set(named)):
        return named
    # A translated header. Only exportify.app has artists' URIs in the third column, if that is still there.
    is_header = has_uris and len(headers) == len(first_row) and not _URI.match(headers[0])
    if (
        is_header
        and not re.search("[,;\t|]", first_row[0])
        and re.match("spotify:(artist|show):|$", "".join(first_row[2:3]))
    ):
        return (_APP_ORDER + [None] * len(headers))[: len(headers)]
    return None


def read_exportify(table: FileTable) -> Playlist:
    path, header = table.path, table.header
    # exportify.app joins artists with ", " and escapes commas. exportify.net has used ";" and a bare ",".
    if {"artist_uris", "old_artists"} & set(header):
        separator = _APP_SEPARATOR
    else:
        separator = f";|{values.COMMA_BETWEEN_ARTISTS}"
    tracks, undated = [], 0
    for line, row in table.rows(_COLUMNS.keys() - {"title", "artists", "old_artists"}):
        with at_line(path, line):
            if track := _track(row, separator):
                tracks.append(track)
            check_length(len(tracks))
        undated += bool(row.get("released", "").strip("0-")) and not _release_year(row)
    if undated:
        log.warning("%s: %d release dates have no year of four digits, and so give no tag", path, undated)
    name = name_of_file(path)
    return Playlist(name, tuple(tracks), title=name.replace("_", " "), id_is_made_up=True)


def _release_year(row: Row) -> int | None:
    written = row.get("released", "")
    if re.fullmatch("[0-9]{5}", written):  # a spreadsheet's count of days
        return (date(1899, 12, 30) + timedelta(days=int(written))).year
    year = re.search(r"(?<!\d)\d{4}(?!\d)", written)
    return Album.year_in(year and year[0])


def _track(row: Row, separator: str) -> Track | None:
    def names(cell: str) -> tuple[str, ...]:
        parts = re.split(_APP_SEPARATOR if "\\," in cell else separator, cell)
        return values.texts([name.replace("\\,", ",") for name in parts if name != _UNDEFINED], "artists")

    uri = _URI.fullmatch(row.get("uri", ""))
    is_removed = row.get("title", _UNDEFINED) == _UNDEFINED and not (uri or row.get("bare_id"))
    if is_removed or (uri and uri[1] == "episode"):
        return None
    tags = [*values.labels(row.get("genres"), "genres"), _release_year(row)]
    track = Track(
        id=values.identifier(uri[2] if uri and uri[1] == "track" else row.get("bare_id"), "id"),
        title=None
        if row.get("title") == row.get("artists") == _UNDEFINED
        else values.text(row.get("title"), "title"),
        artists=names(row.get("artists") or row.get("old_artists", "")),
        album=values.text(row.get("album"), "album"),
        isrc=plain_isrc(row.get("isrc")),
        duration_ms=values.milliseconds(row.get("duration_ms"), "duration"),
        tags=values.texts(tags, "genres"),
        album_id=row.get("album_uri", "").replace(":album:", ":") or None,
        album_artist=next(iter(names(row.get("album_artists", ""))), None),
        values=tuple(_values(row)),
    )
    return track if track.track_id else None


def _values(row: Row) -> Iterator[tuple[str, float]]:
    """A row's audio values by name. None reaches a thousand, so a comma is a decimal mark."""
    for name in _VALUES:
        with suppress(BadValue):
            if (number := values.number(row.get(name), name, decimal_comma=True)) is not None:
                yield name, number
