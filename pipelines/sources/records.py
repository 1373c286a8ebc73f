"""What every source yields."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from linernotes.features.text.names import song_id

MAX_TRACKS = 20_000


def plain_isrc(code: str | None) -> str | None:
    return re.sub(r"[\s-]", "", code or "").upper() or None


@dataclass(frozen=True, slots=True)
class Track:
    id: str | None = None
    title: str | None = None
    artists: tuple[str, ...] = ()
    album: str | None = None
    isrc: str | None = None
    duration_ms: int | None = None
    tags: tuple[str, ...] = ()
    audio_path: str | None = None
    service: str | None = None
    album_id: str | None = None
    album_artist: str | None = None
    values: tuple[tuple[str, float], ...] = ()
    has_no_tags: bool = field(default=False, compare=False)
    """Whether the file gives an empty list of tags, as opposed to not naming them."""

    @property
    def artist(self) -> str | None:
        return self.artists[0] if self.artists else None

    @property
    def track_id(self) -> str | None:
        """The track's id, from its own id, its names, its ISRC or its file. An artist alone gives None."""
        return (
            self.id
            or song_id(self.artist, self.title)
            or (self.isrc and f"isrc:{self.isrc}")
            or (self.audio_path and f"file:{self.audio_path}")
            or song_id("?", self.title)
        )


@dataclass(frozen=True, slots=True)
class Playlist:
    """A playlist with its raw text. Without `observed_at`, it is observed when it is stored."""

    id: str
    tracks: tuple[Track, ...]
    title: str | None = None
    description: str | None = None
    owner: str | None = None
    observed_at: datetime | None = None
    train_only: bool = False
    gone: bool = False
    fixed_split: str | None = None
    followers: int | None = None
    is_catalogue: bool = False
    """Whether it only carries tracks that belong to no playlist."""
    id_is_made_up: bool = field(default=False, compare=False)
    """Whether the id is only its title or its file's name, which other playlists may have too."""
    origin: str | None = field(default=None, compare=False)
    """Stands for the file that gave it."""


def catalogue(tracks: Iterable[Track]) -> Iterator[Playlist]:
    remaining = iter(tracks)
    while some := tuple(islice(remaining, 1000)):
        yield Playlist("", some, is_catalogue=True)


@dataclass(frozen=True, slots=True)
class Tag:
    scope: str
    subject: str
    tag: str
    kind: str = "tag"
    provider: str = "file"
    observed_at: datetime | None = None
    origin: str | None = None
    """Stands for the playlist or the file that gave it, whose later tags for the same subject replace it."""


@dataclass(frozen=True, slots=True)
class Value:
    track_id: str
    name: str
    value: float
    observed_at: datetime | None = None
    provider: str = "file"


@dataclass(frozen=True, slots=True)
class Album:
    artist: str | None
    genres: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()
    country: str | None = None
    year: int | None = None
    master: str | None = None
    """Discogs' id for all the releases of one album."""

    @staticmethod
    def year_in(date: str | None) -> int | None:
        """The year in "1999" or "1999-03-00", or None. Services write year 0 when they do not know it."""
        found = re.match(r"[12][0-9]{3}", date or "")
        return int(found[0]) if found else None

    def tags(self) -> list[tuple[str, str]]:
        """The album's tags, as pairs of kind and tag."""
        kinds = {"genre": self.genres, "style": self.styles, "country": [self.country], "year": [self.year]}
        return [(kind, str(tag)) for kind, tags in kinds.items() for tag in tags if tag and tag != "Unknown"]
