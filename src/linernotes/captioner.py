"""Captioning from Python."""

import tempfile
import threading
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.home import Home, locate_home
from linernotes.models.captioners.publishing import Suggestion
from linernotes.models.runs.registry import current_run_id
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.captioning.new_captions import MOST_CAPTIONS, Wishes, inputs_of_new, write_captions
from linernotes.pipelines.sources.files.playlist_json import tracks_from
from linernotes.pipelines.sources.files.text_files import BadValue
from linernotes.pipelines.sources.records import Playlist
from linernotes.pipelines.sources.services.clients import Services


class Captioner:
    """Writes titles and descriptions with a home's current model, which it loads once. Threads may share it.

    It also knows what the home knows about a track, such as its artist's tags. If no home is named and
    there is none in the usual place, it works without one.
    """

    def __init__(self, home: PathLike[str] | str | None = None) -> None:
        path = locate_home(home)
        if not home and not path.exists():
            self._empty_home = tempfile.TemporaryDirectory(prefix="linernotes-")
            path = Path(self._empty_home.name)
        self._lock = threading.Lock()
        self._load(path)

    def caption(
        self,
        tracks: Iterable[Mapping[str, Any]],
        *,
        n: int = 1,
        title: str | None = None,
        hint: str | None = None,
    ) -> list[Suggestion]:
        """Up to `n` different captions, the best first.

        `tracks` are mappings as in a JSON playlist. A `title` is kept. A `hint` says what the playlist is
        for. Each caption has `title`, `description`, `confidence` and `evidence`.
        """
        if not isinstance(n, int) or not 1 <= n <= MOST_CAPTIONS:
            raise LinernotesError(f"n is {n!r}: ask for 1 to {MOST_CAPTIONS} captions")
        try:
            playlist = Playlist("playlist", tuple(tracks_from(list(tracks), Path.cwd())))
        except BadValue as error:
            raise LinernotesError(f"In `tracks`: {error}") from error
        with self._lock:
            home = self._writer.home
            if current_run_id(home.store) != self._run_id:
                self._load(home.path)
            writer = self._writer
            _, inputs = inputs_of_new(writer, [playlist])
            [captions] = write_captions(writer, Services(writer.home), inputs, Wishes(n, None, title, hint))
        return captions

    def _load(self, path: Path) -> None:
        home = Home(path)
        writer, run_id = Writer.of(home), current_run_id(home.store)
        writer.model(Services(home).chat)
        self._run_id, self._writer = run_id, writer
