"""Where a track's audio is: in a file, among the kept previews, or on Deezer."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote_to_bytes

from linernotes.features.audio.decoding import UnusableAudio
from linernotes.features.audio.streaming import Clip, Outcome, embed_clips, file_clip
from linernotes.home import Home
from linernotes.pipelines.sources.services.clients import REQUEST_THREADS
from linernotes.pipelines.sources.services.deezer import Deezer, UnknownTrack, is_id
from linernotes.pipelines.sources.services.http import ServiceError
from linernotes.runtime.atomic import replacing

DEEZER = "deezer"


@dataclass(frozen=True)
class Source:
    """Where a track's audio is."""

    clip: Clip
    fingerprint: str


def audio_source(home: Home, track: dict[str, Any], deezer: Deezer | None) -> Source | None:
    """For a row of `tracks`: its own file, a preview that was kept, or Deezer's."""
    track_id = track["track_id"]
    if track["audio_path"]:
        return _file_source(track_id, _path_of(track["audio_path"]))
    if track["service"] != DEEZER or not is_id(track_id):
        return None
    kept = home.path / "audio" / f"{track_id}.mp3"
    if kept.exists() and track.get("status") in (None, "ok", "retry"):
        return Source(file_clip(track_id, kept), DEEZER)
    if deezer:
        return Source(
            _deezer_clip(deezer, track_id, kept if home.settings.audio.keep_audio else None),
            DEEZER,
        )
    return None


def embed_sources(home: Home, sources: list[Source]) -> Iterable[Outcome]:
    waiting = REQUEST_THREADS if any(source.fingerprint == DEEZER for source in sources) else 0
    clips, options = [source.clip for source in sources], home.settings.audio
    return embed_clips(clips, home.audio_encoder, options.workers, waiting, options.ray_address)


def as_text(path: Path) -> str:
    """Tables hold only UTF-8, so a file whose name is not becomes a URI."""
    return str(path) if str(path).isprintable() else path.as_uri()


def _path_of(text: str) -> Path:
    is_uri = text.startswith("file://")
    return Path(os.fsdecode(unquote_to_bytes(text.removeprefix("file://"))) if is_uri else text)


def _file_source(track_id: str, path: Path) -> Source:
    try:
        stat = path.stat()
    except OSError:
        return Source(file_clip(track_id, path), str(path))
    return Source(file_clip(track_id, path), f"{path}:{stat.st_size}:{stat.st_mtime_ns}")


def _deezer_clip(deezer: Deezer, track_id: str, keep_as: Path | None) -> Clip:
    def download() -> BinaryIO:
        try:
            content = deezer.preview(track_id)
        except UnknownTrack as error:
            raise UnusableAudio("no_preview", str(error)) from error
        except ServiceError as error:
            raise UnusableAudio("retry", str(error)) from error
        if content is None:
            raise UnusableAudio("no_preview", "Deezer has no preview of it")
        if keep_as:
            keep_as.parent.mkdir(exist_ok=True)
            with replacing(keep_as) as scratch:
                scratch.write_bytes(content)
        return io.BytesIO(content)

    return Clip(track_id, download)
