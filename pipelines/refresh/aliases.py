"""Matches other services' tracks to Deezer's, which have previews."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from duckdb import DuckDBPyConnection

from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.refresh.tally import Tally
from linernotes.pipelines.sources.records import Track
from linernotes.pipelines.sources.services.clients import REQUEST_THREADS
from linernotes.pipelines.sources.services.deezer import Deezer
from linernotes.pipelines.sources.services.http import ServiceError
from linernotes.pipelines.sources.services.matching import (
    distance,
    isrc_is_credible,
    length_gap,
    same_recording,
    search_words,
)
from linernotes.runtime.progress import progress
from linernotes.runtime.threads import commit_as_it_goes, map_in_threads
from linernotes.settings.services import DeezerOptions
from linernotes.warehouse.queries import records, scalar, sql_file
from linernotes.warehouse.store import Store


@dataclass(frozen=True)
class Match:
    track_id: str
    method: str
    found: Track | None = None

    def stage(self, staged: Staged) -> None:
        staged.add_alias(self.track_id, self.found and _as_listed(self.found), self.method)


def find_match(deezer: Deezer, track: Track) -> tuple[str, Track | None]:
    """Finds a track on Deezer, by ISRC and then by name.

    Returns the method and the track. Deezer often has a recording several times, so one with a preview is
    preferred.
    """
    by_code = deezer.by_isrc(track.isrc) if track.isrc else None
    if by_code and not isrc_is_credible(track, by_code.track):
        by_code = None
    if by_code and by_code.has_preview:
        return "isrc", by_code.track
    candidates = deezer.search(search_words(track)) if track.artist and track.title else []
    by_name = min(
        (candidate for candidate in candidates if same_recording(track, candidate.track)),
        key=lambda c: (not c.has_preview, distance(track, c.track), length_gap(track, c.track)),
        default=None,
    )
    if by_code and not (by_name and by_name.has_preview):
        return "isrc", by_code.track
    return ("name", by_name.track) if by_name else ("no_match", None)


def create_matchable(db: DuckDBPyConnection, deezer: DeezerOptions) -> None:
    db.execute(sql_file(__name__, "matchable"), [deezer.enabled, deezer.match_imported])


def unmatched_tracks(db: DuckDBPyConnection, deezer: Deezer, misses_before: datetime) -> list[Track]:
    create_matchable(db, deezer.options)
    rows = records(
        db,
        """SELECT track_id AS id, title, artists, album, isrc, duration_ms
        FROM matchable JOIN tracks USING (track_id) LEFT JOIN track_aliases AS link USING (track_id)
        WHERE method IS NULL OR (method = 'no_match' AND link.stored_at < ?)
        ORDER BY random() -- or tracks that always fail would gather at the front and read as an outage
        """,
        misses_before,
    )
    return [Track(artists=tuple(row.pop("artists") or ()), **row) for row in rows]


def find_matches(deezer: Deezer, tracks: list[Track], tally: Tally) -> Iterator[Match]:
    """What Deezer has for each track. A lookup that fails is left out, and noted in the tally."""

    def match(track: Track) -> Match | None:
        try:
            return Match(str(track.id), *find_match(deezer, track))
        except ServiceError as error:
            tally.errors.append(error)
            return None
        finally:
            bar.update()

    with progress("Matching tracks", len(tracks), "tracks") as bar:
        yield from filter(None, map_in_threads(match, tracks, REQUEST_THREADS))


def match_tracks(store: Store, deezer: Deezer, misses_before: datetime) -> Counter[str]:
    """Matches tracks to Deezer's, and stores the matches.

    Returns how many tracks were settled, by method. One whose lookup failed is left for the next run.
    """
    with store.connect() as db:
        tracks = unmatched_tracks(db, deezer, misses_before)
    tally, settled = Tally(deezer.name, "matches"), Counter[str]()

    def commit(matches: list[Match]) -> None:
        staged = Staged()
        for found in matches:
            settled[found.method] += 1
            found.stage(staged)
        staged.store(store)

    commit_as_it_goes(find_matches(deezer, tracks, tally), commit)
    _describe_corrections(store, deezer, tally)
    tally.answered += settled.total()
    tally.record(store)
    return settled


def _describe_corrections(store: Store, deezer: Deezer, tally: Tally) -> None:
    """Fetches the Deezer tracks that a user's match names only by id, since tags need their albums."""
    with store.connect() as db:
        bare = scalar(
            db,
            """SELECT list(track_id) FROM tracks
            WHERE service = 'deezer' AND title IS NULL AND track_id IN (SELECT same_as FROM track_aliases)""",
        )
    staged = Staged()
    for track_id in bare or ():
        try:
            if track := deezer.track(track_id):
                staged.add_track(_as_listed(track))
        except ServiceError as error:
            tally.errors.append(error)
    staged.store(store)


def _as_listed(track: Track) -> Track:
    """Keeps only the main artist, as a playlist's rows do, so that the two do not overwrite each other."""
    return replace(track, artists=track.artists[:1])
