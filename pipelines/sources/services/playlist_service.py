"""What a refresh needs of a service that has playlists."""

from typing import Protocol

from linernotes.pipelines.sources.records import Playlist
from linernotes.settings.services import DeezerOptions, SpotifyOptions


class PlaylistService(Protocol):
    """A service from which playlists are fetched. A request that fails raises `ServiceError`."""

    name: str
    """The `source` of its playlists, and its section of the settings."""

    @property
    def options(self) -> DeezerOptions | SpotifyOptions: ...

    def knows_id(self, playlist_id: str) -> bool:
        """Whether an id has the form of the service's own, unlike that of an imported playlist."""

    def editor_playlists(self, editor: str) -> list[str]:
        """The ids of the playlists that the account owns."""

    def playlist(self, playlist_id: str) -> Playlist | None:
        """Fetches a playlist. Returns None only if the service says that it does not exist."""
