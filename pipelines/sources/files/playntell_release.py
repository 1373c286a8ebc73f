"""The data that PlayNTell's authors released, with its own splits and vectors.

It lists no tracks: a playlist is a matrix of audio vectors, one of tag vectors, and counts of artists.
A model reads each as a set, so they are dealt out to numbered tracks in no particular pairing.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from linernotes.errors import LinernotesError
from linernotes.features.text.captions import Caption
from linernotes.pipelines.sources.files.text_files import join_lines, read_lines
from linernotes.pipelines.sources.records import MAX_TRACKS, Playlist, Track
from linernotes.runtime.causes import complaint

VECTORS_NAME = "playntell"
AUDIO_DIMENSIONS, TAG_DIMENSIONS = 256, 300
_SPLITS = {"train": "train", "val": "validation", "test": "test"}
_EXTERNAL_SET = "curated-spotify"


class _Sample(BaseModel, coerce_numbers_to_str=True):
    playlist_id: str
    caption: str


class _ArtistCount(BaseModel, coerce_numbers_to_str=True):
    artist: str | None
    count: int = Field(ge=0, le=MAX_TRACKS)


@dataclass(frozen=True)
class Released:
    source: str
    playlist: Playlist
    audio: dict[str, np.ndarray]
    """By track id."""
    tags: dict[str, np.ndarray]
    """By a digest of the vector: the release does not say which word a row stands for."""


def release_parts(folder: Path) -> list[Path]:
    """Finds `curated-deezer` and `curated-spotify`, in the folder or up to two levels below it."""
    found = (part for depth in ("", "*/", "*/*/") for part in sorted(folder.glob(f"{depth}curated-*")))
    return [part for part in (folder, *found) if (part / "splits").is_dir()]


def read_release(folder: Path) -> Iterator[Released]:
    for part in release_parts(folder):
        tags = _read_json(part / "playlist2tags.json", dict[str, list[str]]) or {}
        artists = _read_json(part / "playlist2artists.json", dict[str, list[_ArtistCount]]) or {}
        seen = set()
        for name, split in _SPLITS.items():
            file = part / "splits" / f"{name}.json"
            for sample in _read_json(file, list[_Sample]) or []:
                playlist_id = sample.playlist_id
                if not re.fullmatch(r"[\w-]{1,100}", playlist_id):
                    raise LinernotesError(f"{file}: {playlist_id[:100]!r} cannot be a playlist's id")
                if playlist_id in seen:
                    raise LinernotesError(f"{file}: playlist {playlist_id} is listed twice")
                seen.add(playlist_id)
                fixed = "external" if part.resolve().name == _EXTERNAL_SET else split
                yield _released(part, sample, fixed, tags.get(playlist_id, []), artists.get(playlist_id, []))


def _released(
    part: Path, sample: _Sample, split: str, tags: list[str], counts: list[_ArtistCount]
) -> Released:
    source, file = part.resolve().name, f"{sample.playlist_id}.npy"
    audio = _read_vectors(part / "playlists_audio_embedding" / file, AUDIO_DIMENSIONS)
    tag_vectors = _read_vectors(part / "playlists_tags_embedding" / file, TAG_DIMENSIONS)
    if sum(entry.count for entry in counts) > MAX_TRACKS:
        raise LinernotesError(f"{part}: playlist {sample.playlist_id} has more than {MAX_TRACKS:,} tracks")
    artists = [entry.artist for entry in counts for _ in range(entry.count)] or [None]
    tracks, by_track = [], {}
    for number, (artist, vector) in enumerate(zip_longest(artists, audio), start=1):
        track_id = f"{source}:{sample.playlist_id}:{number}"
        tracks.append(
            Track(track_id, artists=(artist,) if artist else (), tags=tuple(tags) if number == 1 else ())
        )
        if vector is not None:
            by_track[track_id] = vector
    caption = Caption.parse(sample.caption.strip())
    playlist = Playlist(
        sample.playlist_id, tuple(tracks), caption.title, caption.description, fixed_split=split
    )
    by_digest = {f"#{hashlib.sha256(vector.tobytes()).hexdigest()[:16]}": vector for vector in tag_vectors}
    return Released(source, playlist, by_track, by_digest)


def _read_json(file: Path, shape: Any) -> Any:
    if not file.exists():
        return None
    try:
        return TypeAdapter(shape).validate_json(join_lines(file, read_lines(file)))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "its top"
        raise LinernotesError(f"{file}: at {where}: {complaint(problem)}") from error


def _read_vectors(file: Path, dimensions: int) -> list[np.ndarray]:
    """Reads a playlist's vectors, without the zeros that stand for tracks that could not be embedded."""
    if not file.exists():
        return []
    try:
        rows = np.atleast_2d(np.load(file, mmap_mode="r", allow_pickle=False))
        if rows.size and (rows.shape[1:] != (dimensions,) or len(rows) > MAX_TRACKS):
            raise ValueError(f"its shape is {rows.shape}")
        return [row for row in np.array(rows, np.float32) if row.any() and np.isfinite(row).all()]
    except (ValueError, OSError, EOFError) as error:
        raise LinernotesError(f"{file} is not an array of {dimensions}-value vectors: {error}") from error
