"""A home's clients of the outside services."""

from dataclasses import dataclass
from functools import cached_property

from linernotes.home import Home
from linernotes.pipelines.sources.services.chat import ChatServer
from linernotes.pipelines.sources.services.deezer import Deezer
from linernotes.pipelines.sources.services.discogs import Discogs, calls_allowed
from linernotes.pipelines.sources.services.playlist_service import PlaylistService
from linernotes.pipelines.sources.services.quota import Quota
from linernotes.pipelines.sources.services.spotify import Spotify
from linernotes.runtime.digest import digest
from linernotes.settings.file import Settings
from linernotes.settings.services import DeezerOptions, DiscogsOptions, NetworkOptions, SpotifyOptions

# Enough requests in flight to use a quota of ten a second over a slow line.
REQUEST_THREADS = 8


@dataclass
class Services:
    """The clients of a home's services. Each exists even if not enabled, and calls nothing until used."""

    home: Home
    most_attempts: int | None = None
    """Caps the tries of a request, for when someone is waiting."""

    @property
    def settings(self) -> Settings:
        return self.home.settings

    @property
    def _network(self) -> NetworkOptions:
        network = self.settings.network
        attempts = min(network.attempts, self.most_attempts or network.attempts)
        return network.model_copy(update={"attempts": attempts})

    @cached_property
    def deezer(self) -> Deezer:
        return Deezer(options := self.settings.deezer, self._network, self._quota(options))

    @cached_property
    def spotify(self) -> Spotify:
        return Spotify(options := self.settings.spotify, self._network, self._quota(options))

    @cached_property
    def discogs(self) -> Discogs:
        options = self.settings.discogs
        return Discogs(options, self._network, self._quota(options, calls_allowed(options)))

    @cached_property
    def chat(self) -> ChatServer:
        return ChatServer(self.settings.llm, self.settings.network, self.home.path / "llm")

    @property
    def playlist_services(self) -> list[PlaylistService]:
        """The playlist services that are enabled."""
        every: list[PlaylistService] = [self.deezer, self.spotify]
        return [service for service in every if service.options.enabled]

    def _quota(self, options: DeezerOptions | SpotifyOptions | DiscogsOptions, calls: int = 0) -> Quota:
        file = self.home.path / "locks" / f"quota-{digest(options.base_url)}.json"
        return Quota(file, calls or options.quota_calls, options.quota_seconds)
