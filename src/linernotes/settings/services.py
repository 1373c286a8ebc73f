"""The settings of the outside services."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field

from linernotes.settings.section import Options


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.port == 0:
        raise ValueError("should be an http or https URL, without a user name or password")
    return url.rstrip("/")


WebAddress = Annotated[str, AfterValidator(_web_address)]
# Ids go into URLs and file names, so they are held to the services' own alphabets.
DeezerId = Annotated[str, Field(pattern=r"^[0-9]{1,20}$")]
SpotifyId = Annotated[str, Field(pattern=r"^[0-9A-Za-z]{1,64}$")]
SpotifyUser = Annotated[str, Field(pattern=r"^[0-9A-Za-z_][0-9A-Za-z_.-]{0,99}$")]

# Deezer's moods, pop, rock, rap, electronic, dance, jazz, France, artists and charts accounts.
DEEZER_EDITORS = (
    "846571671", "753546365", "753566875", "917475151", "752926945",
    "2834392844", "902801015", "1687950", "1990304482", "637006841",
)  # fmt: skip


class NetworkOptions(Options):
    """What holds for every request to a service."""

    timeout_seconds: float = Field(default=20, gt=0)
    """The longest that a reply may take."""
    attempts: int = Field(default=5, ge=1, le=20)
    """Tries of one request. Work that still fails is left for the next run."""
    backoff_seconds: float = Field(default=1, ge=0)
    """The wait after the first failed try. It doubles each time."""
    max_wait_seconds: float = Field(default=60, ge=0)
    """If a service asks for a longer wait, its work is deferred until then and the run goes on."""


class ServiceOptions(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    enabled: bool = False
    """Whether runs call the service."""


class DeezerOptions(ServiceOptions):
    """Playlists, previews, and album genres. No key. For non-commercial use only: see docs/terms.md."""

    base_url: WebAddress = "https://api.deezer.com"
    """The API's address."""
    playlists: tuple[DeezerId, ...] = ()
    """Playlists to follow, by id."""
    editors: tuple[DeezerId, ...] = ()
    """Accounts whose own playlists are followed."""
    charts: tuple[DeezerId, ...] = ()
    """Genres (0 is all) whose top playlists are followed: those by `editors`, or all if that is empty."""
    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    """The language in which Deezer names genres. Profiles and music-w2v know only English ones."""
    match_imported: bool = True
    """Look for imported tracks that have no audio file on Deezer, as is done for Spotify's."""
    quota_calls: int = Field(default=50, ge=1)
    """Calls allowed per `quota_seconds`."""
    quota_seconds: float = Field(default=5, gt=0)
    """The quota's window."""


class SpotifyOptions(ServiceOptions):
    """Playlists. Its terms forbid machine learning on its content: see docs/terms.md.
    Needs $SPOTIPY_CLIENT_ID and $SPOTIPY_CLIENT_SECRET, and then `linernotes login`."""

    base_url: WebAddress = "https://api.spotify.com/v1"
    """The API's address."""
    token_url: WebAddress | Annotated[str, Field(max_length=0)] = ""
    """Where tokens come from. If empty: Spotify's own address, or /api/token on another `base_url`."""
    playlists: tuple[SpotifyId, ...] = ()
    """Playlists to follow, by id."""
    editors: tuple[SpotifyUser, ...] = ()
    """Accounts whose own playlists are followed. Spotify refuses this to some apps."""
    quota_calls: int = Field(default=150, ge=1)
    """Calls allowed per `quota_seconds`. Spotify publishes no figure."""
    quota_seconds: float = Field(default=30, gt=0)
    """The quota's window."""


class DiscogsOptions(ServiceOptions):
    """Album tags. The dumps are CC0, and the API has terms of its own: see docs/terms.md.
    $DISCOGS_TOKEN is optional, and raises the quota."""

    base_url: WebAddress = "https://api.discogs.com"
    """The API's address."""
    dumps: tuple[str, ...] = ()
    """Paths of monthly masters or releases dumps (.xml or .xml.gz). They are asked before the API."""
    use_api: bool = True
    """Ask the API about albums that no dump has."""
    max_minutes: float = Field(default=60, gt=0)
    """The most time that a run spends on the API. The next run goes on."""
    quota_calls: int = Field(default=0, ge=0)
    """Calls allowed per `quota_seconds`. 0 means 55 with a token and 25 without."""
    quota_seconds: float = Field(default=60, gt=0)
    """The quota's window."""
