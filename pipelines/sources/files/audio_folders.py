"""A folder of audio files, or one such file. It is one playlist."""

from collections.abc import Iterator
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.features.audio.streaming import audio_files
from linernotes.pipelines.sources.files.located_tracks import file_track
from linernotes.pipelines.sources.files.playlist_fields import check_length
from linernotes.pipelines.sources.files.text_files import at_line
from linernotes.pipelines.sources.records import Playlist, catalogue
from linernotes.runtime.paths import path_as_text


def read_audio(path: Path, as_catalogue: bool = False) -> Iterator[tuple[int, Playlist]]:
    if not (files := audio_files(path) if path.is_dir() else [path] if path.is_file() else []):
        raise LinernotesError(f"{path} holds no audio files")
    tracks = (file_track(file.resolve(), {}) for file in files)
    with at_line(path, 1):
        if as_catalogue:
            yield from ((1, part) for part in catalogue(tracks))
        else:
            check_length(len(files))
            name = Path(path_as_text(path.resolve())).name
            yield 1, Playlist(name, tuple(tracks), title=name, id_is_made_up=True)
