"""A user's login to Spotify, through spotipy. The token is kept outside any home."""

import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs
import requests
import spotipy

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import replacing
from linernotes.runtime.digest import digest

_SCOPE = "playlist-read-private playlist-read-collaborative"
_REDIRECT = "http://127.0.0.1:8888/callback"


class _PrivateFile(spotipy.CacheHandler):
    """Keeps the token in a file that is private from the start, unlike spotipy's own."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get_cached_token(self) -> Any:
        try:
            return json.loads(self.path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save_token_to_cache(self, token_info: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(json.dumps(token_info), encoding="utf-8")


class UserLogin(spotipy.SpotifyOAuth):
    def __init__(self, client_id: str, secret: str, session: requests.Session, token_url: str) -> None:
        file = platformdirs.user_config_path("linernotes") / f"spotify-{digest(client_id, token_url)}.json"
        redirect = os.environ.get("SPOTIPY_REDIRECT_URI") or _REDIRECT
        super().__init__(
            client_id,
            secret,
            redirect,
            scope=_SCOPE,
            requests_session=session,
            cache_handler=_PrivateFile(file),
        )
        self.OAUTH_TOKEN_URL = token_url

    @property
    def exists(self) -> bool:
        return self.cache_handler.get_cached_token() is not None

    def log_in(self, ask: Callable[[str], str]) -> Path:
        """Logs the user in, and returns the token's file.

        `ask` shows the user an address, and returns the one to which their browser was then sent.
        """
        state = secrets.token_urlsafe()
        returned, code = self.parse_auth_response_url(ask(self.get_authorize_url(state)).strip())
        if returned != state or not code:
            raise LinernotesError("That is not the address to which Spotify sent this login: try again")
        self.get_access_token(code, as_dict=False, check_cache=False)
        return self.cache_handler.path

    def get_auth_response(self, open_browser: Any = None) -> str:
        """Refuses to log in. Spotipy's own method would wait for the keyboard in the middle of a run."""
        raise spotipy.SpotifyOauthError("no login")
