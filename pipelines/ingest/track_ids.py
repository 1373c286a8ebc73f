"""Gives different ids to different songs that have no id of their own, and the same artist and title."""

import os
import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from linernotes.features.text.names import name_key
from linernotes.pipelines.ingest.identity import SUFFIX, is_respelled
from linernotes.pipelines.sources.records import Playlist, Track
from linernotes.pipelines.sources.services.discogs_names import album_name
from linernotes.runtime.digest import digest
from linernotes.runtime.paths import is_url, path_from_text
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store

_MOST_COMPARED = 100  # further namesakes are told apart by a digest of their details alone
_LENGTH_OF_ANOTHER_SONG_MS = 15_000
_LETTERS_THAT_FOLDING_LOSES = re.compile("[йїў]")  # in their alphabets these are not accented letters


class _Song(NamedTuple):
    track_id: str
    letters: str
    isrc: str | None
    album: str | None
    file: str | None
    length: int | None

    @classmethod
    def of(cls, track: Track) -> "_Song":
        names = unicodedata.normalize("NFC", f"{track.artist} {track.title}".lower())
        letters = "".join(_LETTERS_THAT_FOLDING_LOSES.findall(names))
        album = track.album and album_name(track.album)
        return cls(str(track.track_id), letters, track.isrc, album, track.audio_path, track.duration_ms)

    def agreement(self, other: "_Song") -> int:
        """How many details agree, or -1 if they cannot be one recording."""
        if self.isrc and other.isrc:
            return 9 if self.isrc == other.isrc else -1
        if self.file and self.file == other.file:
            return 8
        is_other_length = (
            self.length and other.length and abs(self.length - other.length) > _LENGTH_OF_ANOTHER_SONG_MS
        )
        is_other_album = self.album and other.album and not is_respelled(self.album, other.album)
        if self.letters != other.letters or is_other_album or is_other_length or (self.file and other.file):
            return -1
        return self.album == other.album


class TrackIds:
    """Gives ids to tracks that have only names, and tells namesakes apart.

    The first song of a name keeps the plain id, `artist :: title`, so that stored ids stay as they are.
    """

    def __init__(self, store: Store, among: Collection[str] | None = None) -> None:
        """`among` are the plain ids that will be asked about, if they are known and few."""
        self._store, self._among = store, among

    def has_artist(self, name: str) -> bool:
        return name_key(name) in self._artists

    @cached_property
    def _artists(self) -> set[str]:
        with self._store.connect() as db:
            return set(scalar(db, "SELECT list(DISTINCT artist_key) FROM tracks WHERE artist NOTNULL") or ())

    def in_playlist(self, playlist: Playlist) -> Playlist:
        if all(track.id for track in playlist.tracks):
            return playlist
        return replace(playlist, tracks=tuple(map(self._identified, playlist.tracks)))

    def _identified(self, track: Track) -> Track:
        if track.id or " :: " not in str(track.track_id) or not name_key(track.title):
            return track
        song = _Song.of(track)
        namesakes = self._songs.setdefault(song.track_id, [])
        agreements = [song.agreement(other) for other in namesakes[:_MOST_COMPARED]]
        if max(agreements, default=-1) < 0:
            if any(other.track_id == song.track_id for other in namesakes):
                song = song._replace(track_id=song.track_id + SUFFIX + digest(song[1:], length=8))
            namesakes += [song] * (len(namesakes) < _MOST_COMPARED)
            return replace(track, id=song.track_id)
        at = agreements.index(max(agreements))
        known = namesakes[at]
        namesakes[at] = known._replace(
            **{name: getattr(song, name) for name in song._fields[2:] if getattr(song, name)}
        )
        return replace(track, id=known.track_id)

    @cached_property
    def _songs(self) -> dict[str, list[_Song]]:
        query = f"""SELECT split_part(track_id, '{SUFFIX}', 1) AS plain,
            track_id, title, artist, album, isrc, duration_ms, audio_path FROM stored.tracks
            WHERE contains(track_id, ' :: ') AND ($1::VARCHAR[] IS NULL OR plain IN (SELECT unnest($1)))
            QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY stored_at DESC) = 1 ORDER BY track_id"""
        songs: dict[str, list[_Song]] = {}
        with self._store.connect() as db:
            db.execute(query, [None if self._among is None else list(self._among)])
            while rows := db.fetchmany(10_000):
                for plain, track_id, title, artist, album, isrc, length, file in rows:
                    # A file that has gone was moved or renamed, and its successor is the same song.
                    kept = file if file and (is_url(file) or os.path.lexists(path_from_text(file))) else None
                    track = Track(track_id, title, (artist,), album, isrc, length, audio_path=kept)
                    songs.setdefault(plain, []).append(_Song.of(track))
        return songs
