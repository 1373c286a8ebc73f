"""Playlists in a table with a row per track: ours, Apple Music's, Rekordbox's, TuneMyMusic's or Takeout's."""

import logging
import marshal
import re
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files import exportify, values
from linernotes.pipelines.sources.files.located_tracks import located_track, split_label
from linernotes.pipelines.sources.files.playlist_fields import (
    build_playlist,
    build_track,
    check_length,
    name_of_file,
)
from linernotes.pipelines.sources.files.tables import HEADERS, FileTable, Header, Row, names_of, open_table
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Playlist, Track, catalogue

log = logging.getLogger("linernotes")

_MORE_ARTISTS = {f"artist_{number}": (f"artist_name_{number}",) for number in range(2, 11)}
_COLUMNS, _OTHER_COLUMNS = HEADERS["playlists"], HEADERS["other_programs"] | _MORE_ARTISTS
_NEEDS = "columns such as artist and track_title (or title, song or name), or track_id, isrc or audio"
_DATE = re.compile(r"\d{1,4}([./-]) ?\d\d?\1 ?\d{1,4}")
_BPM = re.compile(r"\d+(?:[.,]\d+)?(?:e\+\d+)? ?|-")
_TIME_OF_DAY = re.compile(r"(?i)(\d+):(\d\d)(?::00(?: [AP]M)?| [AP]M)")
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
_artists_in, _labels_in = lru_cache(4096)(values.artists), lru_cache(4096)(values.labels)  # such cells repeat


@dataclass
class _Draft:
    line: int
    fields: Row = field(default_factory=dict)
    offsets: "array[int]" = field(default_factory=lambda: array("q"))


def read_playlist_table(path: Path, as_catalogue: bool = False) -> Iterator[tuple[int, Playlist]]:
    table = open_table(path, partial(_recognise, as_catalogue=as_catalogue), _NEEDS)
    if "title" in table.header:
        yield 1, exportify.read_exportify(table)
    elif as_catalogue:
        yield from ((1, part) for part in catalogue(_tracks(table, _track_rows(table))))
    else:
        yield from _playlists(table)


def _recognise(cells: list[str], first_row: list[str], as_catalogue: bool) -> Header | None:
    spelled = [cell.lower() for cell in cells]
    header = names_of(cells, _COLUMNS)
    # In Italian and Portuguese, "Tempo" is the length. Apple Music gives it in seconds, beside the size.
    tempo = dict(zip(spelled, first_row, strict=False)).get("tempo")
    if tempo and (":" in tempo or {"dimensioni", "tamanho"} & set(spelled)):
        header[spelled.index("tempo")] = "time"
    # Beside a track's own title, a bare "title" is the playlist's. A bare "track" may be a number.
    if header.count("track_title") > 1 and "title" in spelled and "track" not in spelled:
        header[spelled.index("title")] = "playlist_title"
    has_ids = "playlist_id" in header
    may_be_exportify = not has_ids and not {"playlist_title", "description"} & set(header)
    if may_be_exportify and (exported := exportify.recognise(cells, first_row)):
        return exported
    if "title" in spelled and "description" in header and "playlist_title" not in header and not as_catalogue:
        raise BadValue("the column `title` could be either: call it playlist_title or track_title")
    usual = {} if has_ids else HEADERS["without_playlist_id"]
    for columns in (_OTHER_COLUMNS, usual, {"track_id": ("id",)} if as_catalogue else {}):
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
    # Other programs' exports have dozens, which matter only if one may be the artist.
    if "playlist_id" in table.header or "artist" not in table.header:
        table.warn_of_unread_columns()
    rows = table.rows(_OPTIONAL)
    if "type" in table.header:
        rows = (each for each in rows if each[1].get("type", "").lower() not in _NOT_TRACKS)
    head, unread = list(islice(rows, 100)), list[int]()
    is_history = bool({"playtime", "deck", "start_time"} & set(table.header))
    if head and _is_session(head[0][1], head[1][1] if head[1:] else {}):
        log.warning("%s, line %d: skipped a DJ's session, which is no track", table.path, head.pop(0)[0])
    # A spreadsheet takes 3:35 for a time of day, and saves 03:35:00. Then no length has seconds.
    clocks = [_TIME_OF_DAY.fullmatch(row["time"]) for _, row in head if "time" in row]
    is_shifted = all(clocks) and any(int(each[1]) for each in clocks if each)
    for line, row in chain(head, rows):
        if is_history and "artist" not in row and (named := split_label(row.get("track_title", "")))["title"]:
            row |= {"artist": ";".join(named["artists"]), "track_title": named["title"]}
        if "time" in row and "duration_ms" not in row:
            row["duration_ms"] = str(_length(row["time"], is_shifted) or "")
            if not row["duration_ms"] and row["time"].strip("-0:"):
                unread.append(line)
        if "bpm" in row:
            row["bpm"] = row["bpm"].lower().removesuffix("bpm")
            unread += [] if _BPM.fullmatch(row["bpm"]) else [line]
        yield line, row
    if unread:
        what = "lengths not like 3:35 or 215, and BPMs that are no numbers,"
        log.warning("%s: %s are left out, in the lines %s", table.path, what, unread[:20])


def _is_session(first: Row, second: Row) -> bool:
    """Whether a first row is Serato's session. Unlike a track, it has a date, and no artist or deck."""
    if {"artist", "deck", "playlist_id", "track_id", "audio"} & first.keys():
        return False
    dates = [_DATE.match(row.get("start_time") or row.get("track_title", "")) for row in (first, second)]
    is_named_by_date = _DATE.fullmatch(first.get("track_title", ""))
    return bool(is_named_by_date or (dates[0] and not dates[1]) or "deck" in second)


def _playlists(table: FileTable) -> Iterator[tuple[int, Playlist]]:
    """Groups a table's rows into playlists. They may be in any order, so they wait on disk until the end."""
    drafts: dict[tuple[str, str], _Draft] = {}
    dates: dict[str, str] = {}
    has_ids, playlist_id, size = "playlist_id" in table.header, "", 0
    own_columns = [pair for pair in _PLAYLIST_FIELDS.items() if pair[0] in table.header]
    with tempfile.TemporaryFile() as waiting:
        for line, row in _track_rows(table):
            try:
                if not has_ids:  # a row without a playlist's name belongs with the one above
                    playlist_id = row.get("playlist_title") or playlist_id or name_of_file(table.path)
                elif not (playlist_id := row.pop("playlist_id", "")):
                    raise BadValue(
                        "`playlist_id` is empty. Import tracks that have no playlist with --tracks"
                    )
                dates[playlist_id] = date = row.get("snapshot_date") or dates.get(playlist_id, "")
                if date and (playlist_id, "") in drafts:
                    raise BadValue(
                        f"playlist {playlist_id!r} has a `snapshot_date` here but none on its first row"
                    )
                if not (draft := drafts.get((playlist_id, date))):
                    draft = drafts[playlist_id, date] = _Draft(line)
                for column, name in own_columns:
                    if (cell := row.pop(column, None)) and draft.fields.setdefault(name, cell) != cell:
                        raise BadValue(f"`{column}` differs from an earlier row of playlist {playlist_id!r}")
                draft.offsets.append(size)
                check_length(len(draft.offsets))
            except BadValue as error:  # `at_line` is too slow for every row
                raise LinernotesError(f"{table.path}, line {line}: {error}") from error
            packed = marshal.dumps((line, row))
            size += waiting.write(len(packed).to_bytes(4) + packed)

        def row_at(offset: int) -> tuple[int, Row]:
            waiting.seek(offset)
            return marshal.loads(waiting.read(int.from_bytes(waiting.read(4))))

        for (playlist_id, date), draft in drafts.items():
            about = draft.fields | {"id" if has_ids else "title": playlist_id, "snapshot_date": date}
            with at_line(table.path, draft.line):
                playlist = build_playlist(about, [*_tracks(table, map(row_at, draft.offsets))], playlist_id)
            yield draft.line, playlist


def _tracks(table: FileTable, rows: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Track]:
    """Builds each row's track. The row itself becomes the track's fields."""
    folder, header = table.path.parent, set(table.header)
    separator = f";|{values.COMMA_BETWEEN_ARTISTS}" if "Artist Name(s)" in table.grid.cells else ";"
    more_artists = [column for column in _MORE_ARTISTS if column in header]
    for line, row in rows:
        try:
            row["id"] = row.get("track_id") if "playlist_id" in header else _bare_id(row.get("track_id"))
            row["title"] = row.get("track_title")
            row["artists"] = [
                *_artists_in(row.get("artist", ""), separator),
                *filter(None, map(row.get, more_artists)),
            ]
            if "tags" in header or "genre" in header:
                row["tags"] = [*_labels_in(row.get("tags"), "tags"), *_labels_in(row.get("genre"), "genre")]
            if "bpm" in row:
                with suppress(BadValue):
                    if tempo := values.number(row["bpm"], "bpm", decimal_comma=True):
                        row["values"] = {"tempo": tempo}
            is_located = "location" in row and "audio" not in row
            yield located_track(folder, row["location"], row) if is_located else build_track(row, folder)
        except BadValue as error:
            raise LinernotesError(f"{table.path}, line {line}: {error}") from error


def _bare_id(track_id: str | None) -> str | None:
    return re.sub("^spotify:(?:track:|local:.*)", "", track_id or "") or None


def _length(written: str, is_shifted: bool) -> int | None:
    """A track's length in milliseconds. A number above three hours of seconds is taken as milliseconds."""
    if (clock := _TIME_OF_DAY.fullmatch(written)) and (is_shifted or int(clock[1]) > 1):
        written = f"{int(clock[1]) % 12 if 'AM' in written else clock[1]}:{clock[2]}"
    if re.fullmatch(r"\d[.,]\d\d?", written):  # 3.35 is minutes, with either seconds or hundredths
        return None
    with suppress(BadValue):  # a bare number, however it is formatted
        written = str(values.milliseconds(written, "length"))
    length = values.playing_time(written)
    return length // 1000 if length and length > 10_000_000 and written.isdigit() else length
