"""Fetches a service's playlists, and stores the changes unless they would wipe out much of the data."""

import logging
from collections.abc import Callable
from functools import partial

import pyarrow as pa

from linernotes.pipelines.ingest.barrier import Barrier
from linernotes.pipelines.ingest.losses import HOW_TO_ACCEPT, mass_loss
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.refresh.tally import Refresh, Tally
from linernotes.pipelines.sources.records import Playlist
from linernotes.pipelines.sources.services.clients import REQUEST_THREADS
from linernotes.pipelines.sources.services.deezer import Deezer
from linernotes.pipelines.sources.services.http import ServiceError
from linernotes.pipelines.sources.services.playlist_service import PlaylistService
from linernotes.runtime.progress import progress
from linernotes.runtime.threads import map_in_threads
from linernotes.warehouse.store import Store

log = logging.getLogger("linernotes")


def refresh_playlists(store: Store, service: PlaylistService, max_loss: float) -> Refresh:
    """Fetches and stores a service's playlists: those that the settings name or find, and the stored ones."""
    with store.connect() as db:
        stored = db.sql(
            "SELECT playlist_id, track_ids FROM playlists WHERE source = ?", params=[service.name]
        ).to_arrow_table()
    known = dict(zip(stored[0].to_pylist(), stored[1], strict=True))
    tally = Tally(service.name, "playlists")
    staged = _fetch(
        service, {key: known[key] for key in filter(service.knows_id, known)}, tally, Barrier.of(store)
    )
    if loss := mass_loss(store, service.name, staged, max_loss):
        return tally.record(store, 0, f"{service.name} would lose {loss}. {HOW_TO_ACCEPT}")
    return tally.record(store, staged.store(store).playlists)


def _fetch(
    service: PlaylistService, known: dict[str, pa.ListScalar], tally: Tally, barrier: Barrier
) -> Staged:
    followed = _discover(service, tally.errors) | known.keys()
    ids = [each for each in followed if not barrier.bars_id(service.name, each)]

    def fetch_one(playlist_id: str) -> Playlist | ServiceError:
        try:
            if isinstance(service, Deezer) and playlist_id in known:
                playlist = service.playlist(playlist_id, known[playlist_id].as_py())
            else:
                playlist = service.playlist(playlist_id)
            if playlist:
                return playlist
        except ServiceError as error:
            return error
        if playlist_id in service.options.playlists:
            log.warning("%s has no playlist %s, which the settings name", service.name, playlist_id)
        return Playlist(playlist_id, (), gone=True)

    staged = Staged(barrier)
    with progress(f"Fetching from {service.name}", len(ids), "playlists") as bar:
        for result in map_in_threads(fetch_one, sorted(ids), REQUEST_THREADS):
            bar.update()
            if isinstance(result, ServiceError):
                tally.errors.append(result)
                continue
            tally.answered += 1
            if not result.gone or result.id in known:
                staged.add_playlist(service.name, result)
    return staged


def _discover(service: PlaylistService, errors: list[ServiceError]) -> set[str]:
    listings: list[Callable[[], list[str]]] = [
        partial(service.editor_playlists, editor) for editor in service.options.editors
    ]
    if isinstance(service, Deezer):
        listings += [partial(service.chart_playlists, genre) for genre in service.options.charts]
    ids = set(service.options.playlists)
    for listing in listings:
        try:
            ids.update(listing())
        except ServiceError as error:
            errors.append(error)
    return ids
