"""Turns one file of a feed into rows to store."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.pipelines.feeds.listing import DATE, S3, FeedFile
from linernotes.pipelines.ingest.barrier import Barrier
from linernotes.pipelines.ingest.identity import PlaylistIds, origin_of, refuse_other_songs
from linernotes.pipelines.ingest.losses import HOW_TO_ACCEPT, mass_loss
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.ingest.track_ids import TrackIds
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.records import Playlist, Track
from linernotes.settings.feeds import FeedOptions
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import PLAYLIST_SNAPSHOTS, TRACKS


def stage_file(
    store: Store, feed: FeedOptions, file: FeedFile, copy: Path, max_loss: float
) -> tuple[Staged, datetime, str | None]:
    """Reads the file, whose bytes are at `copy`. Returns its rows, its date, and any mass loss in words."""
    staged, track_ids = Staged(Barrier.of(store)), TrackIds(store)
    # Folders that differ only in a date are one, so their files continue one history.
    origin = origin_of(Path("/", DATE.sub("", str(Path(file.path).parent)), copy.name))
    listed: set[tuple[str, datetime]] = set()
    with store.connect() as db:
        playlist_ids = PlaylistIds(db, feed.name)
        for found in _dated(feed, file, copy, track_ids):
            playlist = playlist_ids.of(track_ids.in_playlist(replace(found, origin=origin)))
            staged.add_playlist(feed.name, playlist)
            if not playlist.is_catalogue:
                listed.add((playlist.id, playlist.observed_at or file.date))
    refuse_other_songs(store, feed.name, staged.parts(TRACKS), staged.parts(PLAYLIST_SNAPSHOTS))
    ids, date = {each for each, _ in listed}, max((at for _, at in listed), default=file.date)

    def close(absent: set[str], at: datetime) -> None:
        for each in sorted(absent):
            staged.add_playlist(feed.name, Playlist(each, (), observed_at=at, gone=True, origin=origin))

    if feed.complete and listed:
        at = file.date if feed.query else date  # a query shows the present, whatever its rows' dates
        close(_open_at(store, feed.name, at) - ids, at)
    loss = mass_loss(store, feed.name, staged, max_loss)
    if feed.complete and feed.path and (following := _next_date(store, feed.name, date)):
        # What a late file lists, and the next one did not, must not become current.
        close(ids - _open_at(store, feed.name, following), following)
    return staged, date, loss and f"{feed.name} would lose {loss}. {HOW_TO_ACCEPT}"


def _dated(feed: FeedOptions, file: FeedFile, copy: Path, track_ids: TrackIds) -> Iterator[Playlist]:
    def beside_the_file(track: Track) -> Track:
        audio = track.audio_path and track.audio_path.replace(str(copy.parent), file.path.rpartition("/")[0])
        return track if audio == track.audio_path else replace(track, audio_path=audio)

    date = None if feed.query else file.date  # undated, a playlist is stored only if it changed
    for playlist in read_playlists(copy, stored=track_ids.has_artist):
        if (playlist.observed_at or file.date) > datetime.now(UTC) + timedelta(days=1):
            raise LinernotesError(f"{file.path}: its date, {date:%Y-%m-%d}, is in the future")
        tracks = tuple(map(beside_the_file, playlist.tracks)) if file.path.startswith(S3) else playlist.tracks
        yield replace(playlist, tracks=tracks, observed_at=playlist.observed_at or date)


def _open_at(store: Store, source: str, time: datetime) -> set[str]:
    with store.connect() as db:
        query = """SELECT list(playlist_id) FROM playlist_history
            WHERE source = $1 AND valid_from <= $2 AND (valid_to ISNULL OR valid_to > $2)"""
        return set(scalar(db, query, source, time.replace(tzinfo=None)) or ())


def _next_date(store: Store, source: str, date: datetime) -> datetime | None:
    """The date of the first good file after this one, even if that has since been written over."""
    query = """SELECT min(observed_at) FROM stored.feed_files
        WHERE source = ? AND status = 'ok' AND observed_at > ?"""
    with store.connect() as db:
        found = scalar(db, query, source, date.replace(tzinfo=None))
    return found and found.replace(tzinfo=UTC)
