"""Playlists in a table with a row per track: ours, Apple Music's, Rekordbox's, TuneMyMusic's or Takeout's."""

import marshal
import re
import tempfile
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from linernotes.pipelines.sources.files import exportify, values
from linernotes.pipelines.sources.files.located_tracks import located_track
from linernotes.pipelines.sources.files.playlist_fields import (
    MADE_UP_ID,
    build_playlist,
    build_track,
    check_length,
    name_of_file,
)
from linernotes.pipelines.sources.files.tables import FileTable, Header, Row, names_of, open_table
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Playlist, Track, catalogue

_MORE_ARTISTS = {f"artist_{number}": (f"artist_name_{number}",) for number in range(2, 11)}
_COLUMNS = {
    "playlist_id": (),
    "playlist_title": ("playlist_name",),
    "description": ("playlist_description",),
    "owner": (),
    "snapshot_date": (),
    "train_only": (),
    "followers": ("playlist_followers", "num_followers"),
    "track_id": (),
    "track_title": ("track_name", "track", "song", "song_title", "title"),
    "artist": ("artists", "artist_name", "artist_name(s)"),
    "album": ("album_name", "album_title"),
    "isrc": (),
    "duration_ms": (),
    "tags": (),
    "year": ("release_year",),
    "audio": (),
}
# Other programs' headers. The first of each is read, unless one of ours above means the same.
_OTHER_COLUMNS = {
    "artist": ("artist_name_1", "creator", "artiste", "artista", "interpret", "künstler"),
    "audio": ("audio_path",),
    "genre": ("genres",),
    "time": ("length", "duration"),
    "bpm": ("tempo",),
    "location": ("path", "file"),
    **_MORE_ARTISTS,
}
# Beside a `playlist_id` these could mean the playlist, or would change the ids of tracks that are stored.
_COLUMNS_WITHOUT_PLAYLIST_ID = {
    "playlist_title": ("playlist",),
    "track_title": ("name", "song_name", "titel", "titre", "nom", "título", "nombre"),
    "track_id": ("spotify_id", "track_uri", "video_id"),
    "type": (),
}
_NAMES_A_TRACK = {"track_title", "track_id", "isrc", "audio", "location"}
_OPTIONAL = {*_COLUMNS, *_OTHER_COLUMNS} - {"playlist_id", "playlist_title", "track_title", "artist"}
_PLAYLIST_FIELDS = {
    "playlist_title": "title",
    "description": "description",
    "owner": "owner",
    "train_only": "train_only",
    "followers": "followers",
}
_NOT_TRACKS = {"artist", "album", "podcast", "episode"}  # in TuneMyMusic's column Type
_artists_in, _labels_in = lru_cache(1024)(values.artists), lru_cache(1024)(values.labels)  # such cells repeat


@dataclass
class _Draft:
    line: int
    fields: Row
    offsets: "array[int]" = field(default_factory=lambda: array("q"))


def read_playlist_table(path: Path, as_catalogue: bool = False) -> Iterator[tuple[int, Playlist]]:
    table = open_table(
        path, partial(_recognise, as_catalogue=as_catalogue), "columns such as artist and track_title"
    )
    if "title" in table.header:
        yield 1, exportify.read_exportify(table)
    elif as_catalogue:
        tracks = (_track(table, line, row) for line, row in _track_rows(table))
        yield from ((1, part) for part in catalogue(tracks))
    else:
        yield from _playlists(table)


def _recognise(cells: list[str], first_row: list[str], as_catalogue: bool) -> Header | None:
    header = names_of(cells, _COLUMNS)
    spelled = [cell.lower() for cell in cells]
    # Beside a track's own title, a bare "title" is the playlist's. A bare "track" may be a number.
    if header.count("track_title") > 1 and "title" in spelled and "track" not in spelled:
        header[spelled.index("title")] = "playlist_title"
    has_ids = "playlist_id" in header
    may_be_exportify = not has_ids and not {"playlist_title", "description"} & set(header)
    if may_be_exportify and (exported := exportify.recognise(cells, first_row)):
        return exported
    if "title" in spelled and "description" in header and "playlist_title" not in header and not as_catalogue:
        raise BadValue("the column `title` could be either: call it playlist_title or track_title")
    further: list[Mapping[str, Sequence[str]]] = [
        _OTHER_COLUMNS,
        {} if has_ids else _COLUMNS_WITHOUT_PLAYLIST_ID,
        {"track_id": ("id",)} if as_catalogue else {},
    ]
    for columns in further:
        for at, name in enumerate(names_of(cells, columns)):
            if name and not header[at] and name not in header:
                header[at] = name
    if "followers" in spelled and not {"playlist_id", "playlist_title"} & set(header):
        header[spelled.index("followers")] = None  # in a plain list of tracks, they are each artist's
    named = set(filter(None, header))
    # A lone word, such as "Song", is more likely the first line of a pasted list.
    is_enough = len(named) > 1 or (named & {"track_id", "isrc", "audio"})
    return header if named & _NAMES_A_TRACK and is_enough else None


def _track_rows(table: FileTable) -> Iterator[tuple[int, Row]]:
    if "playlist_id" in table.header:  # other programs' exports have dozens
        table.warn_of_unread_columns()
    return (
        (line, row) for line, row in table.rows(_OPTIONAL) if row.get("type", "").lower() not in _NOT_TRACKS
    )


def _playlists(table: FileTable) -> Iterator[tuple[int, Playlist]]:
    """Groups a table's rows into playlists. They may be in any order, so they wait on disk until the end."""
    drafts: dict[tuple[str, str], _Draft] = {}
    dates: dict[str, str] = {}
    with tempfile.TemporaryFile() as waiting:
        playlist_id = size = None
        for line, row in _track_rows(table):
            with at_line(table.path, line):
                playlist_id = _playlist_id(table, row, playlist_id)
                dates[playlist_id] = date = row.get("snapshot_date") or dates.get(playlist_id, "")
                if date and (playlist_id, "") in drafts:
                    raise BadValue(
                        f"playlist {playlist_id!r} has a `snapshot_date` here but none on its first row"
                    )
                if not (draft := drafts.get((playlist_id, date))):
                    draft = drafts[playlist_id, date] = _Draft(
                        line, {"id": playlist_id, "snapshot_date": date}
                    )
                for column, name in _PLAYLIST_FIELDS.items():
                    if column in row and draft.fields.setdefault(name, row[column]) != row.pop(column):
                        raise BadValue(f"`{column}` differs from an earlier row of playlist {playlist_id!r}")
                draft.offsets.append(size or 0)
                packed = marshal.dumps((line, row))
                size = (size or 0) + waiting.write(len(packed).to_bytes(4) + packed)
                check_length(len(draft.offsets))

        def track_at(offset: int) -> Track:
            waiting.seek(offset)
            return _track(table, *marshal.loads(waiting.read(int.from_bytes(waiting.read(4)))))

        for draft in drafts.values():
            title = None if "playlist_id" in table.header else draft.fields.pop("id")
            named = {"title": title, MADE_UP_ID: title}
            with at_line(table.path, draft.line):
                playlist = build_playlist(named | draft.fields, list(map(track_at, draft.offsets)))
            yield draft.line, playlist


def _playlist_id(table: FileTable, row: Row, above: str | None) -> str:
    """The row's playlist id, else the playlist's name in this row or above, else the file's name."""
    if "playlist_id" not in table.header:
        return row.get("playlist_title") or above or name_of_file(table.path)
    if "playlist_id" not in row:
        raise BadValue("`playlist_id` is empty. Import tracks that have no playlist with --tracks")
    return row["playlist_id"]


def _track(table: FileTable, line: int, row: Row) -> Track:
    separator = f";|{values.COMMA_BETWEEN_ARTISTS}" if "Artist Name(s)" in table.cells else ";"
    with at_line(table.path, line):
        artists = _artists_in(row.get("artist", ""), separator)
        fields: dict[str, object] = {
            **row,
            "id": row.get("track_id") if "playlist_id" in table.header else _bare_id(row.get("track_id")),
            "title": row.get("track_title"),
            "artists": [*artists, *filter(None, map(row.get, _MORE_ARTISTS))],
            "tags": [*_labels_in(row.get("tags"), "tags"), *_labels_in(row.get("genre"), "genre")]
            if "tags" in table.header or "genre" in table.header
            else None,
            "duration_ms": row.get("duration_ms") or _length(row.get("time")),
        }
        if "bpm" in row:
            with suppress(BadValue):
                if tempo := values.number(row["bpm"], "bpm", decimal_comma=True):
                    fields["values"] = {"tempo": tempo}
        if "location" in row and "audio" not in row:
            return located_track(table.path.parent, row["location"], fields)
        return build_track(fields, table.path.parent)


def _bare_id(track_id: str | None) -> str | None:
    return re.sub("^spotify:(?:track:|local:.*)", "", track_id or "") or None


def _length(written: str | None) -> int | None:
    """A track's length in milliseconds. A number above three hours of seconds is taken as milliseconds."""
    length = values.playing_time(written)
    return length // 1000 if length and length > 10_000_000 and ":" not in str(written) else length
