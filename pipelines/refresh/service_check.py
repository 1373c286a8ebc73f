"""One call of each kind to each enabled service, to see whether it still behaves as is assumed."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from linernotes.errors import LinernotesError
from linernotes.features.audio.decoding import SAMPLE_RATE, UnusableAudio, decode
from linernotes.pipelines.sources.records import Playlist, Track
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.deezer import Deezer
from linernotes.pipelines.sources.services.discogs import Discogs, calls_allowed
from linernotes.pipelines.sources.services.discogs_names import Sought
from linernotes.pipelines.sources.services.http import ServiceError, UnexpectedReply
from linernotes.pipelines.sources.services.matching import search_words
from linernotes.pipelines.sources.services.playlist_service import PlaylistService

Found = TypeVar("Found")

_ABSENT_DEEZER_PLAYLIST = "-1"
_TRACKS_TRIED = 5
_KNOWN_ALBUM = Sought("Kurt Vile", "Childish Prodigy")
_GREETING = [{"role": "user", "content": "Answer with the one word OK."}]


class _Report:
    def __init__(self, service: str) -> None:
        self.service = service
        self.rows: list[dict[str, Any]] = []

    def check(
        self, name: str, call: Callable[[], Found], differs: Callable[[Found], str | None]
    ) -> Found | None:
        found = None
        try:
            found = call()
            detail = differs(found)
            result = "differs" if detail else "ok"
        except ServiceError as error:
            result, detail = "differs" if isinstance(error, UnexpectedReply) else "failed", str(error)
        self.rows.append({"service": self.service, "check": name, "result": result, "detail": detail})
        return found

    def expect(self, name: str, call: Callable[[], Found], otherwise: str) -> Found | None:
        return self.check(name, call, lambda found: None if found else otherwise)

    def skip(self, name: str, why: str) -> None:
        self.rows.append({"service": self.service, "check": name, "result": "skipped", "detail": why})


def check_services(services: Services) -> list[dict[str, Any]]:
    reports = [_check_playlist_service(service) for service in services.playlist_services]
    if services.settings.discogs.enabled and services.settings.discogs.use_api:
        reports.append(_check_discogs(services.discogs))
    if services.settings.llm.base_url or services.settings.model.name == "llm":
        reports.append(report := _Report("llm"))
        report.expect("an answer", lambda: services.chat.ask(_GREETING), "it was empty")
    if not reports:
        raise LinernotesError("No service is enabled in linernotes.toml, so there is nothing to check")
    return [row for report in reports for row in report.rows]


def _check_playlist_service(service: PlaylistService) -> _Report:
    report, ids = _Report(service.name), list(service.options.playlists)
    for editor in service.options.editors:
        listing = f"account {editor} lists no playlists of its own"
        ids += (
            report.expect(
                f"the playlists of editor {editor}", partial(service.editor_playlists, editor), listing
            )
            or []
        )
    if isinstance(service, Deezer) and (charts := service.options.charts):
        listing = f"chart {charts[0]} lists no playlists by the editors"
        ids += report.expect("a chart's playlists", lambda: service.chart_playlists(charts[0]), listing) or []
    playlist = None
    if ids:
        playlist = report.check(
            "a playlist and its tracks", lambda: service.playlist(ids[0]), _playlist_differs
        )
    else:
        report.skip("a playlist and its tracks", "the settings lead to no playlist")
    if isinstance(service, Deezer):
        report.expect(
            "error 800 for a missing playlist",
            lambda: service.playlist(_ABSENT_DEEZER_PLAYLIST) is None,
            "it answered with a playlist",
        )
        if playlist and playlist.tracks:
            _check_deezer_tracks(report, service, playlist.tracks)
        else:
            report.skip("previews, albums and matching", "no track to try them on")
    return report


def _playlist_differs(playlist: Playlist | None) -> str | None:
    if not (playlist and playlist.tracks):
        return "the playlist is missing or empty"
    return (
        None if any(track.artist and track.title for track in playlist.tracks) else "its tracks have no names"
    )


def _check_deezer_tracks(report: _Report, deezer: Deezer, tracks: tuple[Track, ...]) -> None:
    def previews() -> Iterator[bytes | None]:
        return (deezer.preview(str(track.id)) for track in tracks[:_TRACKS_TRIED])

    first = tracks[0]
    report.check("a preview", lambda: next(filter(None, previews()), None), _preview_differs)
    album_id = (first.album_id or "").removeprefix("deezer:")
    report.expect(
        "an album", lambda: album_id and deezer.album(album_id), "the track has no album that exists"
    )
    report.expect("a search", lambda: deezer.search(search_words(first)), "plain words found nothing")
    if isrc := report.expect(
        "a track's ISRC", lambda: (deezer.track(str(first.id)) or Track()).isrc, "it has none"
    ):
        report.expect("a lookup by ISRC", lambda: deezer.by_isrc(isrc), "a track's own ISRC found nothing")


def _preview_differs(content: bytes | None) -> str | None:
    if content is None:
        return f"none of the first {_TRACKS_TRIED} tracks has one"
    try:
        seconds = len(decode(io.BytesIO(content))) / SAMPLE_RATE
    except UnusableAudio as error:
        return str(error)
    return None if seconds > 29 else f"it lasts {seconds:.0f} s, not 30"


def _check_discogs(discogs: Discogs) -> _Report:
    def quota_differs(stated: int | None) -> str | None:
        if stated is None:
            return "there is no X-Discogs-Ratelimit header"
        assumed = calls_allowed(discogs.options)
        return f"it allows {stated} calls, not {assumed}" if stated < assumed else None

    report = _Report("discogs")
    report.check(
        "a search",
        lambda: discogs.album(_KNOWN_ALBUM),
        lambda album: None if album and album.genres else f"it found no genre for {_KNOWN_ALBUM.title}",
    )
    report.check("the rate headers", lambda: discogs.stated_quota, quota_differs)
    return report
