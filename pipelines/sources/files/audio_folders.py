"""A folder of audio files, or one such file. It is one playlist."""

import logging
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.features.audio.streaming import audio_files
from linernotes.pipelines.sources.files.located_tracks import file_track
from linernotes.pipelines.sources.files.player_lists import read_cue
from linernotes.pipelines.sources.files.playlist_fields import check_length
from linernotes.pipelines.sources.files.text_files import at_line
from linernotes.pipelines.sources.records import Playlist, Track, catalogue
from linernotes.runtime.paths import PART, path_as_text, path_from_text


def read_audio(path: Path, as_catalogue: bool = False) -> Iterator[tuple[int, Playlist]]:
    if not (files := audio_files(path) if path.is_dir() else [path] if path.is_file() else []):
        raise LinernotesError(f"{path} holds no audio files")
    parts: dict[Path, list[Track]] = {}
    for sheet in sorted(path.rglob("[!.]*.[cC][uU][eE]")):
        try:
            cut = [each for each in next(read_cue(sheet))[1].tracks if PART.search(each.audio_path or "")]
            for file, own in groupby(cut, lambda each: path_from_text(str(each.audio_path)).resolve()):
                parts[file] = list(own)
        except LinernotesError as error:
            logging.getLogger("linernotes").warning("Ignoring a cue sheet: %s", error)
    tracks = (each for file in map(Path.resolve, files) for each in parts.get(file) or [file_track(file, {})])
    with at_line(path, 1):
        if as_catalogue:
            yield from ((1, part) for part in catalogue(tracks))
        else:
            check_length(len(files))
            name = Path(path_as_text(path.resolve())).name
            yield 1, Playlist(name, tuple(tracks), title=name, id_is_made_up=True)
