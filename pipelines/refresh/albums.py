"""Looks each album up once per provider: Deezer, then Discogs' dumps, then Discogs' API."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from features.progress import progress
from features.streams import commit_as_it_goes, map_in_threads
from pipelines.ingest import Staged
from pipelines.refresh.aliases import create_matchable
from pipelines.services import REQUEST_THREADS, Services
from pipelines.sources import discogs_dumps
from pipelines.sources.discogs_names import album_key
from pipelines.sources.http import ServiceError
from pipelines.sources.records import Album
from warehouse.digest import digest
from warehouse.layout import user_path
from warehouse.queries import records, sql_file
from warehouse.store import Store

log = logging.getLogger("linernotes")


@dataclass(frozen=True)
class Pending:
    release_key: str
    artist: str
    title: str


@dataclass(frozen=True)
class Lookup:
    provider: str
    release_key: str
    album: Album | None
    fingerprint: str | None = None

    def stage(self, staged: Staged) -> None:
        staged.add_lookup(self.provider, self.release_key, self.album, self.fingerprint)


Step = Callable[[DuckDBPyConnection], Iterator[Lookup]]


def lookup_steps(services: Services, misses_before: datetime, with_deezer: bool) -> list[Step]:
    """Each step must see what the ones before it found. They look up the albums of a table `wanted`."""
    discogs = services.settings.discogs
    pending = partial(_pending, misses_before=misses_before, after_deezer=with_deezer)
    steps: list[Step] = []
    if with_deezer:
        steps.append(lambda db: _ask_deezer(services, pending(db, "deezer")))
    if discogs.enabled and discogs.dumps:
        dumps = [services.home / user_path(dump) for dump in discogs.dumps]
        mark = digest(sorted(map(discogs_dumps.fingerprint, dumps)))
        steps.append(lambda db: _ask_dumps(dumps, services.home, mark, pending(db, "discogs-dump", mark)))
    if discogs.enabled and discogs.use_api:
        steps.append(lambda db: _ask_discogs(services, pending(db, "discogs")))
    return steps


def look_up_albums(store: Store, services: Services, misses_before: datetime) -> Counter[str]:
    """Returns how many albums each provider answered for."""
    answered: Counter[str] = Counter()

    def commit(lookups: list[Lookup]) -> None:
        staged = Staged()
        for lookup in lookups:
            lookup.stage(staged)
            answered[lookup.provider] += 1
        staged.store(store)

    for step in lookup_steps(services, misses_before, services.settings.deezer.enabled):
        with store.connect() as db:
            create_matchable(db, services.settings.deezer)
            # A track that is still to be matched waits, since its match's album is the one to ask about.
            db.execute("""CREATE TEMP TABLE wanted AS SELECT track_id FROM playlist_tracks
                EXCEPT (FROM matchable EXCEPT SELECT track_id FROM track_aliases)""")
            commit_as_it_goes(step(db), commit)
    return answered


def _pending(
    db: DuckDBPyConnection,
    provider: str,
    mark: str | None = None,
    *,
    misses_before: datetime,
    after_deezer: bool,
) -> list[Pending]:
    query = sql_file("pipelines", "pending_albums")
    return [Pending(**row) for row in records(db, query, provider, mark, misses_before, after_deezer)]


def _ask_deezer(services: Services, albums: list[Pending]) -> Iterator[Lookup]:
    deezer = services.deezer
    return _ask("deezer", lambda album: deezer.album(album.release_key.removeprefix("deezer:")), albums)


def _ask_discogs(services: Services, albums: list[Pending]) -> Iterator[Lookup]:
    discogs = services.discogs
    deadline = time.monotonic() + 60 * discogs.options.max_minutes

    def find(album: Pending) -> Album | None:
        if time.monotonic() > deadline:
            raise ServiceError("`max_minutes` under [discogs] is spent")
        return discogs.album(album.artist, album.title)

    # One at a time, so that each call knows what the rate headers of the last one said.
    return _ask("discogs", find, albums, threads=1)


def _ask_dumps(dumps: list[Path], home: Path, mark: str, albums: list[Pending]) -> Iterator[Lookup]:
    if albums:
        keys = [album_key(album.artist, album.title) for album in albums]
        found = discogs_dumps.find_albums(dumps, home / "discogs", keys)
        for album, key in zip(albums, keys, strict=True):
            yield Lookup("discogs-dump", album.release_key, found.get(key), mark)


def _ask(
    provider: str,
    find: Callable[[Pending], Album | None],
    albums: list[Pending],
    threads: int = REQUEST_THREADS,
) -> Iterator[Lookup]:
    def attempt(album: Pending) -> Lookup | str:
        try:
            return Lookup(provider, album.release_key, find(album))
        except ServiceError as error:
            return str(error)

    causes = []
    with progress(f"Asking {provider} about albums", len(albums), "albums") as bar:
        for result in map_in_threads(attempt, albums, threads):
            bar.update()
            if isinstance(result, Lookup):
                yield result
            else:
                causes.append(result)
    if causes:
        log.warning(
            "%d albums are left to ask %s about in the next run: %s", len(causes), provider, causes[-1]
        )
