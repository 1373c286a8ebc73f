"""What every source yields."""

from dataclasses import dataclass
from datetime import datetime

from features.names import name_key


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

    @property
    def artist(self) -> str | None:
        return self.artists[0] if self.artists else None

    @property
    def track_id(self) -> str | None:
        """None if nothing names the track. An artist alone does not."""
        return (
            self.id
            or name_key(self.artist, self.title)
            or (self.isrc and f"isrc:{self.isrc}")
            or (self.audio_path and f"file:{self.audio_path}")
            or name_key("?", self.title)
        )


@dataclass(frozen=True, slots=True)
class Playlist:
    """Its text is raw. Without `observed_at`, it is observed when it is stored."""

    id: str
    tracks: tuple[Track, ...]
    title: str | None = None
    description: str | None = None
    owner: str | None = None
    observed_at: datetime | None = None
    train_only: bool = False


@dataclass(frozen=True, slots=True)
class Tag:
    scope: str
    subject: str
    tag: str
    kind: str = "tag"
    provider: str = "file"
    observed_at: datetime | None = None
