"""Spotify's Web API, through spotipy. Its JSON stops here."""

import logging
import os
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import requests
from pydantic import AliasPath, Field, model_validator

from linernotes.pipelines.sources.records import MAX_TRACKS, Album, Playlist, Track, plain_isrc
from linernotes.pipelines.sources.services.http import (
    Named,
    Page,
    Passing,
    Reply,
    ReplyT,
    ServiceDown,
    ServiceError,
    ServiceSession,
    Withheld,
    follow_pages,
    origin,
    parse,
    require_json,
)
from linernotes.pipelines.sources.services.quota import Quota
from linernotes.settings.services import NetworkOptions, SpotifyOptions

_SECRETS = ("SPOTIPY_CLIENT_ID", "SPOTIPY_CLIENT_SECRET")
_TOKEN_URL = "https://accounts.spotify.com/api/token"
_ACCOUNT_QUOTA_PAUSE_SECONDS = 3600
_EDITORIAL_PREFIX = "37i9"
_VARIOUS_ARTISTS = "0LyfQWJT6nXafLPZqxe9Of"  # its name comes in the caller's language

ItemT = TypeVar("ItemT")


class _Album(Named):
    release_date: str | None = None
    artists: list[Named] = []  # noqa: RUF012


class _Item(Named):
    """An item of a playlist. A local file has names but no id, and an episode has no artists."""

    type: str
    artists: list[Named] = []  # noqa: RUF012
    album: _Album | None = None
    duration_ms: int | None = Field(default=None, ge=0, lt=10**12)
    external_ids: dict[str, str | None] = {}  # noqa: RUF012

    def record(self) -> Track:
        album = self.album or _Album()
        first = album.artists[0] if album.artists else Named()
        return Track(
            id=self.id,
            title=self.name or None,
            artists=tuple(artist.name for artist in self.artists if artist.name),
            album=album.name or None,
            isrc=plain_isrc(self.external_ids.get("isrc")),
            duration_ms=self.duration_ms or None,
            tags=(str(year),) if (year := Album.year_in(album.release_date)) else (),
            service="spotify",
            album_id=album.id and f"spotify:{album.id}",
            album_artist="Various Artists" if first.id == _VARIOUS_ARTISTS else first.name,
        )


class _Entry(Reply):
    item: _Item | None

    @model_validator(mode="before")
    @classmethod
    def _either_key(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and "track" in entry:
            return {"item": entry.get("item") or entry["track"]}
        return entry


class _Page(Page, Generic[ItemT]):
    items: list[ItemT | None]


class _Listed(Reply):
    id: str
    owner: Named = Named()


class _Playlist(_Listed):
    name: str
    description: str | None = None
    followers: int | None = Field(None, ge=0, lt=10**15, validation_alias=AliasPath("followers", "total"))


def tracks_on_page(page: Any) -> list[Track]:
    """The tracks on one saved page of a playlist's items."""
    return list(_tracks(parse("Spotify", _Page[_Entry], page).items))


def _tracks(entries: Iterable[_Entry | None]) -> Iterator[Track]:
    items = (entry.item for entry in entries if entry and entry.item and entry.item.type == "track")
    return (track for item in items if (track := item.record()).track_id)


class _Refused(ServiceError):
    def __init__(self, status: int) -> None:
        super().__init__(f"Spotify answered HTTP {status}")
        self.status = status


class Spotify:
    name = "spotify"

    def __init__(self, options: SpotifyOptions, network: NetworkOptions, quota: Quota) -> None:
        self.options = options
        own = origin(options.base_url)
        usual = _TOKEN_URL if own == origin(SpotifyOptions().base_url) else f"{own}/api/token"
        self._token_url = options.token_url or usual
        self._tokens = ServiceSession(
            "Spotify's token host", self._token_url.__eq__, network, None, require_json
        )
        self._api = ServiceSession("Spotify", own, network, quota, _inspect)
        self._client: Any = None
        self._starting = threading.Lock()

    def knows_id(self, playlist_id: str) -> bool:
        return bool(re.fullmatch("[0-9A-Za-z]{1,64}", playlist_id))

    def editor_playlists(self, editor: str) -> list[str]:
        def first_page(client: Any) -> Any:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                return client.user_playlists(editor)

        try:
            listed = list(self._items(_Page[_Listed], first_page))
        except _Refused as error:
            raise Withheld(
                f"{error} for the playlists of account {editor}. It refuses such lists to some apps: "
                "name the playlists under [spotify] instead"
            ) from error
        return [row.id for row in listed if row.owner.id == editor and self.knows_id(row.id)]

    def playlist(self, playlist_id: str) -> Playlist | None:
        """Fetches a playlist. Returns None only if Spotify credibly says that it does not exist."""
        try:
            head = self._call(
                _Playlist, lambda client: client.playlist(playlist_id, "id,name,description,owner,followers")
            )
        except _Refused as error:
            if error.status != 404:
                raise
            if playlist_id.startswith(_EDITORIAL_PREFIX):
                raise Withheld(
                    f"Spotify answered 404 for {playlist_id}. Since November 2024 it hides its own editorial "
                    "playlists from new apps, so this does not mean that the playlist is gone"
                ) from error
            return None
        try:
            entries = self._items(_Page[_Entry], lambda client: client.playlist_items(playlist_id))
            tracks = tuple(islice(_tracks(entries), MAX_TRACKS + 1))
        except _Refused as error:
            cause = (
                "It shows tracks only to a user who is logged in: run `linernotes login`"
                if error.status == 401
                else "It shows some apps only their owner's playlists"
            )
            raise Withheld(f"{error} for the tracks of {playlist_id}. {cause}") from error
        if len(tracks) > MAX_TRACKS:
            raise ServiceError(f"Spotify's playlist {playlist_id} has more than {MAX_TRACKS:,} tracks")
        about = head.name, head.description or None, head.owner.id
        return Playlist(playlist_id, tracks, *about, followers=head.followers)

    def _items(self, shape: type[_Page[ItemT]], first: Callable[[Any], Any]) -> Iterator[ItemT]:
        def fetch(link: str) -> _Page[ItemT]:
            return self._call(shape, lambda client: client.next({"next": link}))

        for page in follow_pages("Spotify", self._call(shape, first), fetch):
            yield from (item for item in page.items if item is not None)

    def _call(self, shape: type[ReplyT], call: Callable[[Any], Any], renewed: bool = False) -> ReplyT:
        import spotipy

        client = self._connect()
        try:
            body = call(client)
        except spotipy.SpotifyOauthError:
            refused = " and ".join(_SECRETS)
            if isinstance(client.auth_manager, spotipy.SpotifyOAuth):
                refused = "the login, which lasts six months: run `linernotes login`"
            raise self._tokens.give_up(f"Spotify refused {refused}") from None
        except spotipy.SpotifyException as error:
            if error.http_status == 401 and not renewed:  # the token ended early
                cache = client.auth_manager.cache_handler
                cache.save_token_to_cache((token := cache.get_cached_token()) and token | {"expires_at": 0})
                return self._call(shape, call, renewed=True)
            raise _Refused(error.http_status) from None
        except (KeyError, TypeError, AttributeError):  # spotipy trusts the shape of token and error replies
            raise ServiceError("Spotify sent a token or an error in an unexpected form") from None
        return parse("Spotify", shape, body)

    def _connect(self) -> Any:
        import spotipy

        with self._starting:
            if self._client is None:
                login = self._login()
                credentials = spotipy.SpotifyClientCredentials(
                    login.client_id,
                    login.client_secret,
                    requests_session=self._tokens,
                    cache_handler=spotipy.MemoryCacheHandler(),  # the default writes the token to a file
                )
                credentials.OAUTH_TOKEN_URL = self._token_url
                # A session of our own also turns off spotipy's retries, which sleep through any Retry-After.
                manager = login if login.exists else credentials
                self._client = spotipy.Spotify(auth_manager=manager, requests_session=self._api)
                self._client.prefix = f"{self.options.base_url}/"
        return self._client

    def log_in(self, ask: Callable[[str], str]) -> Path:
        """Logs the user in, and returns the file that keeps the token for later runs."""
        import spotipy

        try:
            return self._login().log_in(ask)
        except spotipy.SpotifyOauthError:
            raise ServiceError(
                f"Spotify refused the login. Check {' and '.join(_SECRETS)}, and the app's redirect URI"
            ) from None

    def _login(self) -> Any:
        from linernotes.pipelines.sources.services.spotify_login import UserLogin

        if missing := [name for name in _SECRETS if not os.environ.get(name, "").strip()]:
            raise ServiceDown(f"Spotify is enabled, but {' and '.join(missing)} is not set")
        logging.getLogger("spotipy").setLevel(logging.CRITICAL)  # its debug lines hold the token
        client_id, secret = (os.environ[name].strip() for name in _SECRETS)
        return UserLogin(client_id, secret, self._tokens, self._token_url)


def _inspect(response: requests.Response) -> None:
    is_spent = response.status_code == 429 and b"QUOTA_EXCEEDED" in response.content
    if is_spent and "Retry-After" not in response.headers:
        raise Passing("the account's quota is used up", wait=_ACCOUNT_QUOTA_PAUSE_SECONDS)
    require_json(response)
