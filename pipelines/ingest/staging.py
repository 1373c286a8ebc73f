"""Turns playlists and tags into rows, and stores those that are news."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.tags.words import tag_words
from linernotes.features.text.cleaning import clean_description, clean_title
from linernotes.features.text.names import name_key
from linernotes.pipelines.ingest.barrier import BARS_A_REFRESH, BARS_AN_IMPORT, LIFTED_BY_AN_IMPORT, Barrier
from linernotes.pipelines.ingest.corrections import (
    count_changed_tags,
    end_tags,
    no_tag,
    warn_of,
    warn_of_surprises,
)
from linernotes.pipelines.ingest.staged_rows import StagedRows
from linernotes.pipelines.sources.records import Album, Playlist, Tag, Track, Value
from linernotes.runtime.progress import progress
from linernotes.warehouse.deletion import mark_of
from linernotes.warehouse.erasing import remove_rows
from linernotes.warehouse.queries import records, scalar, sql_file
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import (
    ALBUM_LOOKUPS,
    DELETIONS,
    PLAYLIST_FOLLOWERS,
    PLAYLIST_SNAPSHOTS,
    TAGS,
    TRACK_ALIASES,
    TRACK_VALUES,
    TRACKS,
)
from linernotes.warehouse.tables.catalogue import content_hash

log = logging.getLogger("linernotes")

# In the order of writing, each with a column on which the rows that compete with each other agree.
_DEALT_BY = (
    (TRACKS, "track_id"),
    (TRACK_ALIASES, "track_id"),
    (TAGS, "subject"),
    (TRACK_VALUES, "track_id"),
    (ALBUM_LOOKUPS, "release_key"),
    (PLAYLIST_FOLLOWERS, "playlist_id"),
    (PLAYLIST_SNAPSHOTS, "playlist_id"),
)
# Spotify writes these for what it could not measure. Stored, they would hide what we measure.
_MEANS_UNKNOWN = {("key", -1), ("tempo", 0), ("time_signature", 0)}
_words_of = lru_cache(maxsize=4096)(tag_words)


@dataclass(frozen=True)
class Added:
    playlists: int
    tracks: int
    tags: int
    aliases: int = 0
    values: int = 0
    follower_counts: int = 0


class Staged:
    """Rows that are read and checked but not stored, so that a bad line changes nothing."""

    def __init__(self, barrier: Barrier | None = None) -> None:
        self._barrier, self._barred_playlists = barrier or Barrier(), 0
        self._staged = {table.name: StagedRows(table, key) for table, key in _DEALT_BY}

    def add_playlists(self, source: str, playlists: Iterable[Playlist]) -> None:
        with progress("Reading playlists", None, "playlists") as bar:
            for playlist in playlists:
                self.add_playlist(source, playlist)
                bar.update()

    def add_playlist(self, source: str, playlist: Playlist) -> None:
        if not playlist.is_catalogue:
            snapshot = _snapshot_row(source, playlist)
            if self._barrier.bars_playlist(snapshot):
                self._barred_playlists += 1
                return
            self._add(PLAYLIST_SNAPSHOTS, snapshot)
            if playlist.followers is not None:
                self._add(PLAYLIST_FOLLOWERS, snapshot | {"followers": playlist.followers})
        file = playlist.origin and mark_of("file", source, playlist.origin)
        origin = file if playlist.is_catalogue else mark_of("playlist", source, playlist.id)
        for track in playlist.tracks:
            self.add_track(track, playlist.observed_at, origin, playlist.is_catalogue, file)
            if track.has_no_tags:
                self.add_tag(no_tag("track", str(track.track_id), origin, playlist.observed_at))

    def add_track(
        self,
        track: Track,
        observed_at: datetime | None = None,
        origin: str | None = None,
        in_catalogue: bool = False,
        file: str | None = None,
    ) -> None:
        track_id, artist = track.track_id, track.artist
        album_key = name_key(artist, track.album)
        row: dict[str, Any] = {
            "track_id": track_id,
            "title": track.title,
            "artist": artist,
            "artists": track.artists or None,
            "album": track.album,
            "isrc": track.isrc,
            "duration_ms": track.duration_ms,
            "audio_path": track.audio_path,
            "artist_key": name_key(artist),
            "album_key": album_key,
            "song_key": name_key(artist, track.title),
            "service": track.service,
            "album_id": track.album_id,
            "album_artist": track.album_artist,
            "release_key": track.album_id or album_key,
            "in_catalogue": in_catalogue or None,
            "stored_at": observed_at,
            "origin": file,
        }
        self._add(TRACKS, row)
        for tag in track.tags:
            row = {
                "scope": "track",
                "subject": track_id,
                "kind": "tag",
                "tag": tag,
                "provider": track.service or "file",
                "observed_at": observed_at,
                "origin": origin,
                "words": _words_of(tag),
            }
            self._add(TAGS, row)
        for name, value in track.values:
            self.add_value(Value(str(track_id), name, value, observed_at))

    def add_alias(self, track_id: str, same_as: Track | None, method: str) -> None:
        """Stages a track's match. A track that is its own match gets no alias."""
        target = same_as and same_as.track_id
        if same_as:
            self.add_track(same_as)
        if target != track_id:
            self._add(TRACK_ALIASES, {"track_id": track_id, "same_as": target, "method": method})

    def add_lookup(
        self, provider: str, release_key: str, album: Album | None, fingerprint: str | None
    ) -> None:
        """Stages an album lookup and its tags. These are facts about the release, so they carry no date."""
        tags = album.tags() if album else []
        for kind, tag in tags:
            self.add_tag(Tag("release", release_key, tag, kind, provider.removesuffix("-dump")))
        row = {"provider": provider, "release_key": release_key, "fingerprint": fingerprint}
        self._add(
            ALBUM_LOOKUPS,
            row | {"status": "ok" if tags else "no_match", "album_artist": album and album.artist},
        )

    def add_tags(self, tags: Iterable[Tag]) -> None:
        with progress("Reading tags", None, "tags") as bar:
            for tag in tags:
                self.add_tag(tag)
                bar.update()

    def add_tag(self, tag: Tag, words: list[str] | None = None) -> None:
        row = {name: getattr(tag, name) for name in TAGS.key}
        self._add(TAGS, row | {"words": words or _words_of(tag.tag)})

    def add_values(self, values: Iterable[Value]) -> None:
        with progress("Reading values", None, "values") as bar:
            for value in values:
                self.add_value(value)
                bar.update()

    def add_value(self, value: Value) -> None:
        if (value.name, value.value) not in _MEANS_UNKNOWN:
            self._add(TRACK_VALUES, {name: getattr(value, name) for name in Value.__slots__})

    def parts(self, table: Table) -> Iterator[pa.Table]:
        return self._staged[table.name].parts()

    def rows(self, table: Table) -> pa.Table:
        return pa.concat_tables(self.parts(table))

    def store(self, store: Store, is_import: bool = False) -> Added:
        """Stores the rows that are new, and returns their counts.

        Playlists go last, so one is never seen without its tracks. After a kill, store again. What was
        deleted stays out, unless this is an import and it was not purged.
        """
        added: Counter[Table] = Counter()
        if not (self._barred_playlists or any(staged.count for staged in self._staged.values())):
            return Added(0, 0, 0)
        with store.lock("ingest"):
            if is_import:
                self._restore_deleted(store)
            barrier, corrected = Barrier.of(store, BARS_AN_IMPORT if is_import else BARS_A_REFRESH), []
            with store.connect() as db:
                for table, rows in self.news(db, barrier):
                    if table is PLAYLIST_SNAPSHOTS and is_import and rows.num_rows:
                        warn_of_surprises(db, rows)
                    count = store.append(table, rows)
                    if table is TAGS:
                        ended = records(db, sql_file(__name__, "corrected_tags"))
                        corrected += ended
                        count = count_changed_tags(rows, ended)
                    elif table is PLAYLIST_SNAPSHOTS:
                        count -= rows["is_only_moved"].to_pylist().count(True)
                    added[table] += count
            end_tags(store, corrected)
        counted = PLAYLIST_SNAPSHOTS, TRACKS, TAGS, TRACK_ALIASES, TRACK_VALUES, PLAYLIST_FOLLOWERS
        return Added(*(added[table] for table in counted))

    def _restore_deleted(self, store: Store) -> None:
        def met(condition: str) -> set[str]:
            barrier = Barrier.of(store, condition)
            tables = (PLAYLIST_SNAPSHOTS, TRACKS, TAGS) if barrier.marks else ()
            return set().union(*(barrier.met_by(each, part) for each in tables for part in self.parts(each)))

        if restored := met(LIFTED_BY_AN_IMPORT):
            log.warning("This import brings back %d deleted playlists, tracks or tags", len(restored))
            remove_rows(store, DELETIONS, "deleted", list(restored))
        if purged := self._barred_playlists + len(met(BARS_AN_IMPORT)):
            log.warning("This import leaves out %d purged playlists, tracks or tags", purged)

    def news(self, db: DuckDBPyConnection, barrier: Barrier) -> Iterator[tuple[Table, pa.Table]]:
        """The rows that change what `db` shows, in parts, and in the order of writing."""
        reused: list[str] = []
        for name, staged in self._staged.items():
            for part in staged.parts() if staged.count else ():
                db.register(f"staged_{name}", barrier.clean(staged.table, part))
                if staged.table is TRACKS:
                    reused += scalar(db, sql_file(__name__, "reused_track_ids")) or ()
                yield staged.table, db.sql(sql_file(__name__, f"new_{name}")).to_arrow_table()
        warn_of(
            reused,
            "%d track ids, such as %r, stand for more than one song. An id has one vector and one set of "
            "tags, so give different songs different ids",
        )

    def _add(self, table: Table, row: dict[str, Any]) -> None:
        self._staged[table.name].add(row)


def _snapshot_row(source: str, playlist: Playlist) -> dict[str, Any]:
    content = {
        "raw_title": playlist.title,
        "raw_description": playlist.description,
        # Digested too, so that a better cleaner reaches a playlist when it is next seen.
        "title": clean_title(playlist.title),
        "description": clean_description(playlist.description),
        "owner": playlist.owner,
        "train_only": playlist.train_only,
        "track_ids": [track.track_id for track in playlist.tracks],
        "gone": playlist.gone,
        "fixed_split": playlist.fixed_split,
    }
    return content | {
        "source": source,
        "playlist_id": playlist.id,
        "observed_at": playlist.observed_at,
        "content_hash": content_hash(content),
        "origin": playlist.origin,
    }
