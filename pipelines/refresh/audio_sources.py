"""Where a track's audio is: in a file, on S3, among the kept previews, or on Deezer."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from linernotes.errors import LinernotesError
from linernotes.features.audio.analysis import Outcome
from linernotes.features.audio.decoding import UnusableAudio, open_part
from linernotes.features.audio.descriptors import Descriptor, chosen_descriptors
from linernotes.features.audio.interface import AudioEncoder
from linernotes.features.audio.streaming import Clip, embed_clips, file_clip, s3_clip
from linernotes.home import Home
from linernotes.pipelines.sources.services.clients import REQUEST_THREADS
from linernotes.pipelines.sources.services.deezer import Deezer, UnknownTrack, is_id
from linernotes.pipelines.sources.services.http import ServiceError
from linernotes.runtime.atomic import replacing
from linernotes.runtime.paths import PART, is_url, path_from_text
from linernotes.warehouse.storage import Storage

DEEZER = "deezer"


@dataclass(frozen=True)
class Source:
    """Where a track's audio is."""

    clip: Clip
    fingerprint: str


def audio_source(home: Home, track: dict[str, Any], deezer: Deezer | None) -> Source | None:
    """Finds the audio for a row of `tracks`: its own file, a preview that was kept, or Deezer's."""
    track_id = track["track_id"]
    if location := track["audio_path"]:
        if (part := PART.search(location)) and (
            whole := audio_source(home, track | {"audio_path": location[: part.start()]}, None)
        ):
            opened = partial(open_part, whole.clip.open, float(part[1]), float(part[2] or "inf"))
            return Source(replace(whole.clip, open=opened), f"{part[0]} {whole.fingerprint}")
        if location.startswith("s3://"):
            return _s3_source(track_id, location, home.store.layout.storage)
        if is_url(location) and not location.startswith("file:"):
            return Source(Clip(track_id, _elsewhere), location)
        return _file_source(track_id, path_from_text(location))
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
    """Embeds and describes each clip."""
    return analyse_sources(
        home, sources, chosen_descriptors(home.settings.audio.descriptors), home.audio_encoder
    )


def analyse_sources(
    home: Home, sources: list[Source], descriptors: Sequence[Descriptor], encoder: AudioEncoder | None = None
) -> Iterable[Outcome]:
    is_fetched = any(source.fingerprint == DEEZER or source.clip.is_remote for source in sources)
    waiting = REQUEST_THREADS if is_fetched else 0
    clips, options = [source.clip for source in sources], home.settings.audio
    return embed_clips(clips, encoder, options.workers, waiting, options.ray_address, descriptors)


def _s3_source(track_id: str, url: str, storage: Storage) -> Source:
    try:
        with storage.open_on_s3(url) as file:
            return Source(
                s3_clip(track_id, url, storage),
                f"{url}:{file.size()}:{file.metadata().get('ETag', b'').decode()}",
            )
    except (OSError, LinernotesError, ValueError):
        return Source(s3_clip(track_id, url, storage), url)


def _elsewhere() -> BinaryIO:
    raise UnusableAudio("no_preview", "audio is read from files and from s3:// only")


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
