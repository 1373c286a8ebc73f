"""Playlists in CSV, a row per track."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from linernotes.pipelines.sources.files import exportify, values
from linernotes.pipelines.sources.files.tables import FileTable, Header, Row, names_of, open_table
from linernotes.pipelines.sources.files.playlist_fields import build_playlist, build_track, check_length
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Playlist, Track

_COLUMNS = {
    "playlist_id": (),
    "playlist_title": ("playlist_name",),
    "description": ("playlist_description",),
    "owner": (),
    "snapshot_date": (),
    "train_only": (),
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
_NAMES_A_TRACK = {"track_title", "track_id", "isrc", "audio"}
_OPTIONAL = _COLUMNS.keys() - {"playlist_id", "playlist_title", "track_title", "artist"}
_PLAYLIST_FIELDS = {
    "playlist_title": "title",
    "description": "description",
    "owner": "owner",
    "train_only": "train_only",
}


@dataclass
class _Draft:
    line: int
    fields: Row
    tracks: list[Track] = field(default_factory=list)


def read_csv_playlists(path: Path) -> Iterator[tuple[int, Playlist]]:
    table = open_table(path, _recognise, "the columns playlist_id and track_title, or Exportify's")
    if "playlist_id" in table.header:
        yield from _playlists(table)
    else:
        yield 1, exportify.read_exportify(table)


def _recognise(cells: list[str], first_row: list[str]) -> Header | None:
    header = names_of(cells, _COLUMNS)
    spelled = [cell.lower() for cell in cells]
    # Beside a track's own title, a bare "title" is the playlist's. A bare "track" may be a number.
    if header.count("track_title") > 1 and "title" in spelled and "track" not in spelled:
        header[spelled.index("title")] = "playlist_title"
    if "playlist_id" not in header:
        of_many = {"playlist_title", "description"} & set(header)
        return None if of_many else exportify.recognise(cells, first_row)
    if "title" in spelled and "description" in header and "playlist_title" not in header:
        raise BadValue("the column `title` could be either: call it playlist_title or track_title")
    return header if _NAMES_A_TRACK & set(header) else None


def _playlists(table: FileTable) -> Iterator[tuple[int, Playlist]]:
    """A playlist's rows need not be together, and its details need appear only on the first."""
    table.warn_of_unread_columns()
    path = table.path
    drafts: dict[tuple[str, str], _Draft] = {}
    dates: dict[str, str] = {}
    for line, row in table.rows(_OPTIONAL):
        with at_line(path, line):
            if not (playlist_id := row.get("playlist_id")):
                raise BadValue("`playlist_id` is empty")
            dates[playlist_id] = row.get("snapshot_date") or dates.get(playlist_id, "")
            key = playlist_id, dates[playlist_id]
            if key[1] and (playlist_id, "") in drafts:
                raise BadValue(
                    f"playlist {playlist_id!r} has a `snapshot_date` here but none on its first row"
                )
            draft = drafts.setdefault(key, _Draft(line, {"id": key[0], "snapshot_date": key[1]}))
            for column, name in _PLAYLIST_FIELDS.items():
                if column in row and draft.fields.setdefault(name, row[column]) != row[column]:
                    raise BadValue(f"`{column}` differs from an earlier row of playlist {key[0]!r}")
            draft.tracks.append(_track(row, path.parent))
            check_length(len(draft.tracks))
    for draft in drafts.values():
        with at_line(path, draft.line):
            playlist = build_playlist(draft.fields, draft.tracks)
        yield draft.line, playlist


def _track(row: Row, folder: Path) -> Track:
    artists = list(values.artists(row.get("artist", "")))
    named = {"id": row.get("track_id"), "title": row.get("track_title"), "artist": artists}
    return build_track({**row, **named}, folder)
