"""Deezer's public API. Its JSON stops here."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import unquote, urlsplit

import requests
from pydantic import AliasChoices, AliasPath, Field

from linernotes.pipelines.sources.records import MAX_TRACKS, Album, Playlist, Track
from linernotes.pipelines.sources.services.http import (
    Named,
    Page,
    Passing,
    Reply,
    ReplyT,
    ServiceDown,
    ServiceError,
    ServiceSession,
    follow_pages,
    origin,
    parse,
    require_json,
)
from linernotes.pipelines.sources.services.matching import same_recording
from linernotes.pipelines.sources.services.quota import Quota
from linernotes.settings.services import DeezerOptions, NetworkOptions

_QUOTA, _NOT_PERMITTED, _BUSY, _NO_DATA = 4, 200, 700, 800
_VARIOUS_ARTISTS = "5080"  # its name comes in the caller's language
_ID = r"-?[0-9]{1,20}"  # a track that a user uploaded has a negative id
_PLAYLIST_LINK = re.compile(
    r"(?:https?://)?(?:www\.)?deezer\.com/(?:[a-z-]{2,5}/)?playlist/([0-9]{1,20})(?:[/?#&].*)?"
)
_SHARE_HOST = "https://link.deezer.com"
_SHARE_LINK = re.compile(r"(?:https?://)?link\.deezer\.com(/s/[\w-]{1,100})/?(?:[?#].*)?")
_PAGE_ROWS = 100
_LINK_TRIES = 3
_REFUSALS_TO_GIVE_UP = 20

ItemT = TypeVar("ItemT")


class _Page(Page, Generic[ItemT]):
    data: list[ItemT]
    checksum: str | None = None
    total: int | None = None


class _Track(Reply):
    id: int
    title: str | None = None
    title_version: str | None = None
    isrc: str | None = None
    duration: int | None = Field(default=None, ge=0, lt=10**9)
    preview: str | None = None
    artist: Named = Named()
    contributors: list[Named] = []  # noqa: RUF012
    album: str | None = Field(None, validation_alias=AliasPath("album", "title"))
    album_id: int | None = Field(None, validation_alias=AliasPath("album", "id"))
    alternative: "_Track | None" = None

    def record(self) -> Track:
        title, version = self.title or "", self.title_version or ""
        names = (credit.name for credit in (self.artist, *self.contributors))
        return Track(
            id=str(self.id),
            title=(title if version in title else f"{title} {version}") or None,
            artists=tuple(dict.fromkeys(filter(None, names))),
            album=self.album or None,
            isrc=self.isrc or None,
            duration_ms=1000 * self.duration if self.duration else None,
            service="deezer",
            album_id=f"deezer:{self.album_id}" if self.album_id else None,
        )


class _WholeTrack(_Track):
    preview: str | None  # without the key, the reply would read as "no preview"


class _Playlist(Reply):
    id: int
    title: str
    nb_tracks: int = 0
    is_loved_track: bool = False
    owner: Named = Field(default=Named(), validation_alias=AliasChoices("creator", "user"))


class _WholePlaylist(_Playlist):
    description: str | None
    fans: int | None = Field(default=None, ge=0, lt=10**15)
    tracks: _Page[_Track] | None = None


class _Album(Reply):
    id: int
    artist: Named = Named()
    genres: _Page[Named]
    release_date: str | None = None


@dataclass(frozen=True)
class Candidate:
    track: Track
    has_preview: bool


class UnknownTrack(ServiceError):
    MESSAGE = "Deezer does not know the track"


class _ErrorReply(ServiceError):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(f"Deezer answered with error {error.get('code')}: {str(error.get('message'))[:100]}")
        self.code = error.get("code")


def is_id(text: str) -> bool:
    return bool(re.fullmatch(_ID, text))


class Deezer:
    """Deezer's client. A method returns None only if Deezer says that the thing is missing or private."""

    name = "deezer"

    def __init__(self, options: DeezerOptions, network: NetworkOptions, quota: Quota) -> None:
        self.options = options
        self._api = ServiceSession("Deezer", options.base_url, network, quota, self._inspect)
        self._api.headers["Accept-Language"] = options.language
        self._cdn = ServiceSession("Deezer's preview host", self._serves_previews, network)
        # A stand-in for the API also stands in for the host of share links.
        own = origin(options.base_url)
        self._share_host = _SHARE_HOST if own == origin(DeezerOptions().base_url) else own
        self._shares = ServiceSession("Deezer's share link", self._share_host, network)
        self._shares.follows_redirects = False
        self._refused_in_a_row = 0

    def playlist_id_in(self, link: str) -> str | None:
        """The playlist id in a Deezer link, or None for any other text.

        A share link is asked where it leads, and is not followed there.
        """
        if not (shared := _SHARE_LINK.fullmatch(link)):
            return found[1] if (found := _PLAYLIST_LINK.fullmatch(link)) else None
        target = unquote(self._shares.get(self._share_host + shared[1]).headers.get("Location", ""))
        if not (found := _PLAYLIST_LINK.search(target)):
            raise ServiceError(f"{link} does not lead to a Deezer playlist")
        return found[1]

    def knows_id(self, playlist_id: str) -> bool:
        return is_id(playlist_id)

    def editor_playlists(self, editor: str) -> list[str]:
        """The ids of the playlists that an account owns. Deezer's list also has those that it follows."""
        listed = self._list(f"/user/{_checked(editor)}/playlists", f"account {editor}")
        return [str(row.id) for row in listed if row.owner.id == editor and not row.is_loved_track]

    def chart_playlists(self, genre: str) -> list[str]:
        """The ids of a chart's playlists: those of the settings' `editors`, if any are named.

        Charts mix editors with labels' brands, and no field tells them apart.
        """
        editors = self.options.editors
        listed = self._list(f"/chart/{_checked(genre)}/playlists", f"chart {genre}")
        return [str(row.id) for row in listed if not editors or row.owner.id in editors]

    def playlist(self, playlist_id: str, known_tracks: Sequence[str] = ()) -> Playlist | None:
        """Fetches a playlist. It takes one call if the reply lists just the known tracks."""
        try:
            head = self._get(_WholePlaylist, f"/playlist/{_checked(playlist_id)}")
        except _ErrorReply as error:
            if error.code != _NOT_PERMITTED:
                raise
            head = None  # it was made private
        if head is None:
            return None
        tracks = [row.record() for row in head.tracks.data] if head.tracks else []
        if not (len(tracks) == head.nb_tracks > 0 and [track.id for track in tracks] == list(known_tracks)):
            tracks = self._tracks(playlist_id)
        if head.nb_tracks and not tracks:
            raise ServiceError(f"Deezer lists no tracks for playlist {playlist_id}, which should have some")
        about = head.title, head.description or None, head.owner.id
        return Playlist(playlist_id, tuple(tracks), *about, followers=head.fans)

    def _tracks(self, playlist_id: str) -> list[Track]:
        path, tracks, versions = f"/playlist/{playlist_id}", list[Track](), set()
        # The tracks inside the playlist's own reply stop at 400, without a `next`.
        for page in self._pages(_Page[_Track], f"{path}/tracks", f"tracks for playlist {playlist_id}"):
            tracks += [row.record() for row in page.data]
            versions |= {("checksum", page.checksum), ("total", page.total)}
            if len(tracks) > MAX_TRACKS:
                raise ServiceError(f"Deezer's playlist {playlist_id} has more than {MAX_TRACKS:,} tracks")
        stated = [name for name, value in versions if value is not None]
        if len(stated) > len(set(stated)):
            raise ServiceError(f"Deezer's playlist {playlist_id} changed while it was being read")
        return tracks

    def track(self, track_id: str) -> Track | None:
        found = self._get(_Track, f"/track/{_checked(track_id)}")
        return found.record() if found else None

    def by_isrc(self, isrc: str) -> Candidate | None:
        found = None
        if re.fullmatch("[A-Z0-9]{12}", isrc):
            with suppress(_ErrorReply):  # which error an unknown code gives is not known
                found = self._get(_Track, f"/track/isrc:{isrc}")
        return Candidate(found.record(), bool(found.preview)) if found else None

    def search(self, words: str) -> list[Candidate]:
        """Searches tracks by plain words. The `artist:"…"` syntax is reported to find nothing."""
        page = self._get(_Page[_Track], "/search/track", q=words, limit=25)
        return [Candidate(row.record(), bool(row.preview)) for row in (page.data if page else [])]

    def album(self, album_id: str) -> Album | None:
        if (found := self._get(_Album, f"/album/{_checked(album_id)}")) is None:
            return None
        genres = tuple(genre.name for genre in found.genres.data if genre.name)
        artist = "Various Artists" if found.artist.id == _VARIOUS_ARTISTS else found.artist.name
        return Album(artist, genres=genres, year=Album.year_in(found.release_date))

    def preview(self, track_id: str) -> bytes | None:
        """Downloads a track's preview.

        A link lasts 15 minutes, so each is asked for just before its use, and again if it is refused. None if
        the track has no preview. Raises `UnknownTrack` if there is no such track.
        """
        for _ in range(_LINK_TRIES):
            if self._refused_in_a_row >= _REFUSALS_TO_GIVE_UP:
                raise ServiceDown("Deezer's preview host keeps giving no audio")
            if (track := self._get(_WholeTrack, f"/track/{_checked(track_id)}")) is None:
                raise UnknownTrack(UnknownTrack.MESSAGE)
            if not (link := track.preview or _alternative_link(track)):
                return None
            response = self._cdn.get(link)
            is_text = re.match("text/|application/(json|xml)", response.headers.get("Content-Type", ""))
            if response.status_code == 200 and response.content and not is_text:
                self._refused_in_a_row = 0
                return response.content
        self._refused_in_a_row += 1
        raise ServiceError(f"Deezer's preview host gave no audio (HTTP {response.status_code})")

    def _list(self, path: str, what: str) -> Iterator[_Playlist]:
        return (row for page in self._pages(_Page[_Playlist], path, what) for row in page.data)

    def _pages(self, shape: type[_Page[ItemT]], path: str, what: str) -> Iterator[_Page[ItemT]]:
        def fetch(link: str, **parameters: Any) -> _Page[ItemT]:
            if (page := self._get(shape, link, **parameters)) is None:
                raise ServiceError(f"Deezer has no {what}")
            return page

        return follow_pages("Deezer", fetch(path, limit=_PAGE_ROWS), fetch)

    def _get(self, shape: type[ReplyT], link: str, **parameters: Any) -> ReplyT | None:
        url = self.options.base_url + link if link.startswith("/") else link
        response = self._api.get(url, params=parameters)
        if not response.ok:
            raise ServiceError(f"Deezer answered HTTP {response.status_code}")
        if error := _error_in(response):
            if error.get("code") == _NO_DATA:
                return None
            raise _ErrorReply(error)
        return parse("Deezer", shape, response.json())

    def _inspect(self, response: requests.Response) -> None:
        if response.status_code == 403:  # reported under load
            raise Passing("HTTP 403")
        require_json(response)
        code = _error_in(response).get("code") if response.ok else None
        if code == _QUOTA:
            raise Passing("its quota is used up", wait=self.options.quota_seconds / 2)
        if code == _BUSY:
            raise Passing("it is busy")

    def _serves_previews(self, url: str) -> bool:
        link, own = urlsplit(url), urlsplit(self.options.base_url)
        on_cdn = link.scheme == "https" and (link.hostname or "").endswith(".dzcdn.net")
        return on_cdn or (link.scheme, link.hostname) == (own.scheme, own.hostname)


def _error_in(response: requests.Response) -> dict[str, Any]:
    """The error in a reply's body, or an empty dict. Deezer sends errors as HTTP 200, some without a code."""
    body = response.json()
    error = body.get("error") if isinstance(body, dict) else None
    return error if isinstance(error, dict) else {}


def _alternative_link(track: _Track) -> str | None:
    other = track.alternative
    return other.preview if other and same_recording(track.record(), other.record()) else None


def _checked(deezer_id: str) -> str:
    if not is_id(deezer_id):
        raise ServiceError(f"{deezer_id[:40]!r} is not a Deezer id")
    return deezer_id
