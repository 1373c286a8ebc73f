"""What makes two files, two playlists or two tracks the same. An import corrects only the same thing.

`docs/files.md` gives these rules to users. `track_ids.py` applies them to tracks that have only names.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection
from rapidfuzz.distance import OSA

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT
from linernotes.pipelines.sources.records import Playlist
from linernotes.pipelines.sources.services.track_names import loose, parse_title
from linernotes.runtime.digest import digest
from linernotes.runtime.paths import path_as_text
from linernotes.warehouse.deletion import mark_of
from linernotes.warehouse.queries import records, scalar, sql_file
from linernotes.warehouse.store import Store

SUFFIX = " ## "
"""Parts an id that was taken from the digest that sets it apart."""

_MARK_LENGTH = len(mark_of(""))
_SUFFIXED = re.compile(SUFFIX + "[0-9a-f]{8}$")
_SHARE_IN_A_COPY, _SHARE_IN_A_CORRECTION = 0.9, 0.5
_SHORTEST_WORD_WITH_A_TYPO = 4
_NUMBER = re.compile(r"\d|^[ivxl]+ [ivxl]+$")
# Ids that no two catalogues give to different songs: our own, Spotify's, and UUIDs.
_NEVER_CLASHES = re.compile(r".* :: .*|(?:isrc|file):.*|[0-9A-Za-z]{22}|[0-9a-f]{8}-[0-9a-f-]{27}")


def origin_of(path: Path) -> str:
    """A digest of a file's name, and then one of its folder. Standard input has no folder."""
    if path == STANDARD_INPUT:
        return mark_of("paste")
    path = path.resolve()
    return mark_of("file", path_as_text(Path("/", path.name))) + mark_of("folder", path_as_text(path.parent))


def name_in(origin: str) -> str:
    return origin[:_MARK_LENGTH]


def _folder_in(origin: str | None) -> str:
    return (origin or "")[_MARK_LENGTH:]


def is_copy(ours: Set[Hashable], theirs: Set[Hashable], *origins: str | None) -> bool:
    """Whether two contents are one, moved or copied, and perhaps corrected.

    Files that are known to be in different places must agree in nearly all. Otherwise most is enough.
    """
    if ours == theirs:
        return True
    shared, size = len(ours & theirs), max(len(ours), len(theirs))
    if all(map(_folder_in, origins)):
        return shared >= _SHARE_IN_A_COPY * size
    return shared > _SHARE_IN_A_CORRECTION * size


def is_respelled(one: str, other: str) -> bool:
    """Whether two plain names differ only in spaces, or by a typo in some words. Numbers have no typos."""

    def is_typo(*pair: str) -> bool:
        is_long = max(map(len, pair)) >= _SHORTEST_WORD_WITH_A_TYPO
        return OSA.distance(*pair) <= (is_long and not _NUMBER.search(" ".join(pair)))

    ours, theirs = one.split(), other.split()
    return "".join(ours) == "".join(theirs) or (len(ours) == len(theirs) and all(map(is_typo, ours, theirs)))


class _Snapshot(NamedTuple):
    title: str | None
    origin: str | None
    observed_at: datetime | None
    stored_at: datetime | None = None
    tracks: Sequence[int] = ()
    """Hashes of its track ids. Those of a stored one are read when they are needed."""


class PlaylistIds:
    """Gives each playlist the id of the one that it corrects or continues, or else an id that is free."""

    def __init__(self, db: DuckDBPyConnection, source: str) -> None:
        self._db, self._source = db, source
        self.set_apart: list[str] = []
        """The new ids of playlists whose own was taken."""

    def of(self, playlist: Playlist) -> Playlist:
        if playlist.is_catalogue:
            return playlist
        track_ids = [track.track_id for track in playlist.tracks]
        date = playlist.observed_at and playlist.observed_at.astimezone(UTC).replace(tzinfo=None)
        new = _Snapshot(playlist.title, playlist.origin, date, tracks=array("q", map(hash, track_ids)))
        namesakes = self._histories[_SUFFIXED.sub("", playlist.id)]
        ids = chain(
            (name for name, history in namesakes.items() if _is_same_file(new, history)),
            (name for name, history in namesakes.items() if self._continues(playlist, new, name, history)),
            () if playlist.id in namesakes else [playlist.id],
        )
        if _SUFFIXED.search(playlist.id):  # we gave it, and it comes back from an export
            ids = chain([playlist.id])
        if not (own := next(ids, None)):
            self.set_apart.append(own := playlist.id + SUFFIX + digest(new.origin, track_ids, length=8))
        namesakes.setdefault(own, []).append(new)
        return replace(playlist, id=own)

    def _continues(self, playlist: Playlist, new: _Snapshot, name: str, history: list[_Snapshot]) -> bool:
        """Whether a snapshot from another file belongs to the playlist with this history."""
        rivals = [old for old in history if not new.observed_at or old.observed_at == new.observed_at]
        old = (rivals or history)[-1]
        if rivals and not old.stored_at:  # of two files in one import, neither corrects the other
            return (new.title, new.tracks) == (old.title, old.tracks)
        if not playlist.id_is_made_up:
            if not (rivals and new.title and old.title) or new.title == old.title:
                return True
        elif rivals:
            return is_copy(set(new.tracks), self._tracks(name, old), new.origin, old.origin)
        elif _folder_in(old.origin) in ("", _folder_in(new.origin)):
            return True  # a date of its own adds to a history, and replaces nothing in it
        return not self._tracks(name, old).isdisjoint(new.tracks)

    def _tracks(self, name: str, snapshot: _Snapshot) -> set[int]:
        if not snapshot.stored_at:
            return set(snapshot.tracks)
        query = """SELECT track_ids FROM stored.playlist_snapshots
            WHERE source = ? AND playlist_id = ? AND observed_at = ? AND stored_at = ?"""
        found = scalar(self._db, query, self._source, name, snapshot.observed_at, snapshot.stored_at)
        return set(map(hash, found or ()))

    @cached_property
    def _histories(self) -> dict[str, dict[str, list[_Snapshot]]]:
        """By the id that files give, the ids under which it is stored and their snapshots, oldest first."""
        query = """SELECT playlist_id, raw_title, origin, observed_at, stored_at
            FROM stored.playlist_snapshots WHERE source = ? ORDER BY observed_at, stored_at"""
        found: dict[str, dict[str, list[_Snapshot]]] = defaultdict(dict)
        for name, *snapshot in self._db.execute(query, [self._source]).fetchall():
            found[_SUFFIXED.sub("", name)].setdefault(name, []).append(_Snapshot(*snapshot))
        return found


def _is_same_file(new: _Snapshot, history: list[_Snapshot]) -> bool:
    """Whether this file gave the playlist. An undated one must have been the last to give it."""
    given = reversed(history) if new.observed_at else history[-1:]
    return bool(_folder_in(new.origin)) and any(new.origin == old.origin for old in given)


def refuse_other_songs(
    store: Store, source: str, tracks: Iterable[pa.Table], snapshots: Iterable[pa.Table]
) -> None:
    """Stops an import in which a stated track id stands for another song than it does elsewhere.

    Tags, values and vectors name tracks by these ids, so we cannot give the tracks other ids ourselves.
    """
    playlists = [part.select(["playlist_id", "raw_title", "origin"]) for part in snapshots]
    with store.connect() as db:
        db.register("staged_playlists", pa.concat_tables(playlists))
        for part in tracks:
            db.register("staged_tracks", part)
            for pair in records(db, sql_file(__name__, "renamed_tracks"), source):
                agreeing = _SHARE_IN_A_CORRECTION if pair["is_held"] else _SHARE_IN_A_COPY
                if pair["share_agreeing"] < agreeing and _is_another_song(pair):
                    raise LinernotesError(
                        f"Nothing was imported: the track id {pair['track_id']!r} stands for two songs, "
                        f"{_named(pair['old'])} and {_named(pair['new'])}. All sources share track ids, "
                        "so give this file's a prefix, or leave them out. To replace a stored song, "
                        "first run `linernotes delete --track ID`"
                    )


def _is_another_song(pair: Mapping[str, Any]) -> bool:
    old, new = pair["old"], pair["new"]
    if _NEVER_CLASHES.fullmatch(pair["track_id"]) or (old["isrc"] and old["isrc"] == new["isrc"]):
        return False
    titles = [parse_title(each["title"]).name for each in (old, new) if each["title"]]
    artists = [loose(each["artist"]) for each in (old, new) if each["artist"]]
    if len(titles) == 2 and not is_respelled(*titles):
        return True
    if len(artists) < 2:
        return False
    shorter, longer = sorted(artists, key=len)
    return not (f" {shorter} " in f" {longer} " or is_respelled(shorter, longer))  # a credit may name guests


def _named(song: Mapping[str, Any]) -> str:
    return repr(" - ".join(filter(None, (song["artist"], song["title"]))))
