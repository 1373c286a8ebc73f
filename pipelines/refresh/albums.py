"""Looks each album up once per provider: Deezer, then Discogs' dumps, then Discogs' API."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.refresh.aliases import create_matchable
from linernotes.pipelines.refresh.tally import Tally, doubting_misses
from linernotes.pipelines.sources.records import Album
from linernotes.pipelines.sources.services import discogs_dumps
from linernotes.pipelines.sources.services.clients import REQUEST_THREADS, Services
from linernotes.pipelines.sources.services.discogs_names import Sought
from linernotes.pipelines.sources.services.http import ServiceError, Withheld
from linernotes.runtime.digest import digest
from linernotes.runtime.paths import user_path
from linernotes.runtime.progress import progress
from linernotes.runtime.threads import commit_as_it_goes, map_in_threads
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.store import Store


@dataclass(frozen=True)
class Pending(Sought):
    release_key: str = ""


@dataclass(frozen=True)
class Lookup:
    provider: str
    release_key: str
    album: Album | None
    fingerprint: str | None = None

    def stage(self, staged: Staged) -> None:
        staged.add_lookup(self.provider, self.release_key, self.album, self.fingerprint)


@dataclass(frozen=True)
class Step:
    """One provider's turn: it is asked about the albums that it has not answered for."""

    misses_before: datetime
    after_deezer: bool
    tally: Tally
    ask: Callable[[list[Pending], Tally], Iterator[Lookup]]
    mark: str | None = None
    """The fingerprint of Discogs' dumps."""

    def __call__(self, db: DuckDBPyConnection) -> Iterator[Lookup]:
        query = sql_file(__name__, "pending_albums")
        rows = records(db, query, self.tally.source, self.mark, self.misses_before, self.after_deezer)
        return self.ask([Pending(**row) for row in rows], self.tally)


def lookup_steps(services: Services, misses_before: datetime, with_deezer: bool) -> Iterator[Step]:
    """The steps that look up the albums in the table `wanted`. Each must see what the earlier ones found."""
    discogs, home = services.settings.discogs, services.home.path
    step = partial(Step, misses_before, with_deezer)
    dumps = [home / user_path(dump) for dump in discogs.dumps if discogs.enabled]
    mark = digest(sorted(map(discogs_dumps.fingerprint, dumps)))
    if with_deezer:
        yield step(Tally("deezer", "albums"), partial(_ask_deezer, services))
    if dumps:
        yield step(Tally("discogs-dump", "albums"), partial(_ask_dumps, dumps, home, mark), mark)
    if discogs.enabled and discogs.use_api:
        yield step(Tally("discogs", "albums"), partial(_ask_discogs, services))


def look_up_albums(store: Store, services: Services, misses_before: datetime) -> Counter[str]:
    """Looks up albums and stores their tags. Returns how many each provider answered for."""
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
            db.execute("""CREATE TEMP TABLE wanted AS
                (SELECT track_id FROM playlist_tracks UNION SELECT track_id FROM tracks WHERE in_catalogue)
                EXCEPT (FROM matchable EXCEPT SELECT track_id FROM track_aliases)""")
            commit_as_it_goes(step(db), commit)
        step.tally.record(store)
    return answered


def _ask_deezer(services: Services, albums: list[Pending], tally: Tally) -> Iterator[Lookup]:
    deezer = services.deezer
    lookups = _ask(lambda album: deezer.album(album.release_key.removeprefix("deezer:")), albums, tally)
    for lookup, believed in doubting_misses(lookups, lambda each: each.album is not None):
        if believed:
            yield lookup
        else:
            tally.answered -= 1
            tally.errors.append(ServiceError("Deezer knows none of the albums that it listed"))


def _ask_discogs(services: Services, albums: list[Pending], tally: Tally) -> Iterator[Lookup]:
    discogs = services.discogs
    deadline = time.monotonic() + 60 * discogs.options.max_minutes

    def find(album: Pending) -> Album | None:
        if time.monotonic() > deadline:
            raise Withheld("`max_minutes` under [discogs] is spent")
        return discogs.album(album)

    # One at a time, so that each call knows what the rate headers of the last one said.
    return _ask(find, albums, tally, threads=1)


def _ask_dumps(
    dumps: list[Path], home: Path, mark: str, albums: list[Pending], tally: Tally
) -> Iterator[Lookup]:
    if albums:
        found = discogs_dumps.find_albums(dumps, home / "discogs", albums)
        for album, each in zip(albums, found, strict=True):
            yield Lookup(tally.source, album.release_key, each, mark)


def _ask(
    find: Callable[[Pending], Album | None],
    albums: list[Pending],
    tally: Tally,
    threads: int = REQUEST_THREADS,
) -> Iterator[Lookup]:
    def attempt(album: Pending) -> Lookup | ServiceError:
        try:
            return Lookup(tally.source, album.release_key, find(album))
        except ServiceError as error:
            return error.with_traceback(None)

    with progress(f"Asking {tally.source} about albums", len(albums), "albums") as bar:
        for result in map_in_threads(attempt, albums, threads):
            bar.update()
            if isinstance(result, Lookup):
                tally.answered += 1
                yield result
            else:
                tally.errors.append(result)
