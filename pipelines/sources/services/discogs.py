"""Discogs' search API. Its rows already hold the tags, so an album takes one call."""

import os
from contextlib import suppress

import requests

from linernotes.pipelines.sources.records import Album
from linernotes.pipelines.sources.services.discogs_names import VARIOUS, Sought, credited_keys, is_various
from linernotes.pipelines.sources.services.http import (
    Passing,
    Reply,
    ServiceError,
    ServiceSession,
    parse,
    require_json,
)
from linernotes.pipelines.sources.services.quota import Quota
from linernotes.pipelines.sources.services.track_names import bare_title
from linernotes.settings.services import DiscogsOptions, NetworkOptions

TOKEN_VARIABLE = "DISCOGS_TOKEN"
# The headers lag a call behind, so the last call that they offer may be gone already.
_CALLS_IN_RESERVE = 1


class _Row(Reply):
    title: str
    genre: list[str] | None = None
    style: list[str] | None = None
    country: str | None = None
    year: str | None = None
    master_id: str | None = None

    def readings(self) -> list[tuple[str, str]]:
        """Each way to split "Artist - Album", since either may have " - " in it too."""
        parts = self.title.split(" - ")
        return [(" - ".join(parts[:at]), " - ".join(parts[at:])) for at in range(1, min(len(parts), 5))]

    def album(self, credit: str) -> Album:
        return Album(
            credit,
            tuple(self.genre or ()),
            tuple(self.style or ()),
            self.country,
            Album.year_in(self.year),
            self.master_id if self.master_id != "0" else None,
        )


class _Results(Reply):
    results: list[_Row]


def calls_allowed(options: DiscogsOptions) -> int:
    return options.quota_calls or (55 if os.environ.get(TOKEN_VARIABLE) else 25)


class Discogs:
    def __init__(self, options: DiscogsOptions, network: NetworkOptions, quota: Quota) -> None:
        self.options, self._quota = options, quota
        self._api = ServiceSession("Discogs", options.base_url, network, quota, self._inspect)
        if token := os.environ.get(TOKEN_VARIABLE, "").strip():
            self._api.headers["Authorization"] = f"Discogs token={token}"
        self.stated_quota: int | None = None

    def album(self, sought: Sought) -> Album | None:
        artist = VARIOUS if is_various(sought.artist) else sought.artist
        asked = {"artist": artist, "release_title": bare_title(sought.title)}
        response = self._api.get(
            f"{self.options.base_url}/database/search", params=asked | {"type": "release", "per_page": "100"}
        )
        if response.status_code == 401:
            raise self._api.give_up(f"Discogs wants a valid token: set {TOKEN_VARIABLE}")
        if not response.ok:
            raise ServiceError(f"Discogs answered HTTP {response.status_code}")
        return sought.best_of(
            row.album(credit)
            for row in parse("Discogs", _Results, response.json()).results
            for credit, name in row.readings()
            if sought.key in credited_keys(credit, name)
        )

    def _inspect(self, response: requests.Response) -> None:
        with suppress(KeyError, ValueError):
            self.stated_quota = int(response.headers["X-Discogs-Ratelimit"])
            self._quota.limit_to(self.stated_quota)
            # Something else on this address is using the quota. No header says when it comes back.
            if int(response.headers["X-Discogs-Ratelimit-Remaining"]) <= _CALLS_IN_RESERVE:
                self._quota.pause(self.options.quota_seconds / 2)
        if response.status_code == 429 and "Retry-After" not in response.headers:
            raise Passing("HTTP 429", wait=self.options.quota_seconds / 4)
        require_json(response)
