"""Playlists in CSV, a row per track."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipelines.sources import values
from pipelines.sources.playlist_fields import build_playlist, build_track, check_length
from pipelines.sources.records import Playlist, Track
from pipelines.sources.tables import Row, read_table
from pipelines.sources.text_files import BadValue, at_line

_COLUMNS = {
    "playlist_id": (),
    "playlist_title": ("playlist_name",),
    "description": ("playlist_description",),
    "owner": (),
    "snapshot_date": (),
    "train_only": (),
    "track_id": (),
    "track_title": ("track_name",),
    "artist": ("artists", "artist_name"),
    "album": ("album_name",),
    "isrc": (),
    "duration_ms": (),
    "tags": (),
    "audio": (),
}
_NAMES_A_TRACK = {"track_title", "track_id", "isrc", "audio"}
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
    """A playlist's rows need not be together, and its title and description may stand on just one."""
    drafts: dict[tuple[str, str], _Draft] = {}
    rows = read_table(
        path,
        _COLUMNS,
        lambda found: "playlist_id" in found and bool(found & _NAMES_A_TRACK),
        "the columns playlist_id and track_title",
    )
    for line, row in rows:
        with at_line(path, line):
            if "playlist_id" not in row:
                raise BadValue("`playlist_id` is empty")
            key = row["playlist_id"], row.get("snapshot_date", "")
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
    track = build_track({**row, "id": row.get("track_id"), "title": row.get("track_title")}, folder)
    # Commas part tags but not artists: "Earth, Wind & Fire" is one name.
    tags = row.get("tags", "")
    return replace(
        track,
        artists=values.texts(row.get("artist", "").split(";"), "artist"),
        tags=values.texts(re.split("[;|]" if re.search("[;|]", tags) else ",", tags), "tags"),
    )
