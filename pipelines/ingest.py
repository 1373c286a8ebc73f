"""Turns playlists and tags into rows, and stores those that are news."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from features.cleaning import clean_description, clean_title
from features.names import name_key
from features.progress import progress
from features.tags.words import tag_words
from pipelines.sources.records import Album, Playlist, Tag, Track
from warehouse.digest import digest
from warehouse.queries import scalar, sql_file
from warehouse.schema import Table
from warehouse.store import Store
from warehouse.tables import ALBUM_LOOKUPS, PLAYLIST_SNAPSHOTS, TAGS, TRACK_ALIASES, TRACKS

log = logging.getLogger("linernotes")

_ROWS_PER_BATCH = 50_000


@dataclass(frozen=True)
class Added:
    playlists: int
    tracks: int
    tags: int
    aliases: int = 0


class Staged:
    """Rows that are read and checked but not stored, so that a bad line changes nothing."""

    def __init__(self) -> None:
        tables = (TRACKS, TRACK_ALIASES, TAGS, ALBUM_LOOKUPS, PLAYLIST_SNAPSHOTS)
        self._batches: dict[Table, list[pa.Table]] = {table: [] for table in tables}
        self._pending: dict[str, list[dict[str, Any]]] = {table.name: [] for table in tables}

    def add_playlists(self, source: str, playlists: Iterable[Playlist]) -> None:
        with progress("Reading playlists", None, "playlists") as bar:
            for playlist in playlists:
                self.add_playlist(source, playlist)
                bar.update()

    def add_playlist(self, source: str, playlist: Playlist) -> None:
        self._add(PLAYLIST_SNAPSHOTS, _snapshot_row(source, playlist))
        for track in playlist.tracks:
            self.add_track(track, playlist.observed_at)

    def add_track(self, track: Track, observed_at: datetime | None = None) -> None:
        row = _track_row(track)
        self._add(TRACKS, row)
        for tag in track.tags:
            self.add_tag(Tag("track", row["track_id"], tag, observed_at=observed_at))

    def add_alias(self, track_id: str, same_as: Track | None, method: str) -> None:
        """A track that was imported under its Deezer id is its own match, and needs no alias."""
        target = same_as and same_as.track_id
        if same_as:
            self.add_track(same_as)
        if target != track_id:
            self._add(TRACK_ALIASES, {"track_id": track_id, "same_as": target, "method": method})

    def add_lookup(
        self, provider: str, release_key: str, album: Album | None, fingerprint: str | None
    ) -> None:
        """An album's tags are facts about its release, so they carry no date."""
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
        self._add(TAGS, row | {"words": words or tag_words(tag.tag)})

    def snapshots(self) -> pa.Table:
        return self._rows(PLAYLIST_SNAPSHOTS)

    def news(self, db: DuckDBPyConnection) -> dict[Table, pa.Table]:
        """Per table, in the order of writing, the rows that change what `db` shows."""
        found = {}
        for table in self._batches:
            rows = self._rows(table)
            db.register(f"staged_{table.name}", rows.append_column("arrival", pa.arange(0, rows.num_rows)))
            found[table] = db.sql(sql_file("pipelines", f"new_{table.name}")).to_arrow_table()
        if reused := scalar(db, sql_file("pipelines", "reused_track_ids")):
            log.warning(
                "%d track ids, such as %r, stand for more than one song. An id has one vector and one set of "
                "tags, so give different songs different ids",
                len(reused),
                reused[0],
            )
        return found

    def store(self, store: Store) -> Added:
        """Playlists go last, so one is never seen without its tracks. After a kill, store again."""
        if not any(self._pending.values()) and not any(self._batches.values()):
            return Added(0, 0, 0)
        with store.lock("ingest"):
            with store.connect() as db:
                news = self.news(db)
            added = {table: store.append(table, rows) for table, rows in news.items()}
        return Added(added[PLAYLIST_SNAPSHOTS], added[TRACKS], added[TAGS], added[TRACK_ALIASES])

    def _rows(self, table: Table) -> pa.Table:
        return pa.concat_tables([*self._batches[table], table.rows(self._pending[table.name])])

    def _add(self, table: Table, row: dict[str, Any]) -> None:
        pending = self._pending[table.name]
        pending.append(row)
        if len(pending) == _ROWS_PER_BATCH:
            self._batches[table].append(table.rows(pending))
            pending.clear()


def _snapshot_row(source: str, playlist: Playlist) -> dict[str, Any]:
    content = {
        "raw_title": playlist.title,
        "raw_description": playlist.description,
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
        "title": clean_title(playlist.title),
        "description": clean_description(playlist.description),
        "content_hash": digest(content),
    }


def _track_row(track: Track) -> dict[str, Any]:
    return {
        "track_id": track.track_id,
        "title": track.title,
        "artist": track.artist,
        "artists": track.artists or None,
        "album": track.album,
        "isrc": track.isrc,
        "duration_ms": track.duration_ms,
        "audio_path": track.audio_path,
        "artist_key": name_key(track.artist),
        "album_key": name_key(track.artist, track.album),
        "song_key": name_key(track.artist, track.title),
        "service": track.service,
        "album_id": track.album_id,
        "album_artist": track.album_artist,
        "release_key": track.album_id or name_key(track.artist, track.album),
    }
