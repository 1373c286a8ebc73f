"""Captioning from Python."""

import tempfile
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.home import Home, locate_home
from linernotes.models.captioners.publishing import Suggestion
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.on_request.new_captions import MOST_CAPTIONS, Wishes, inputs_of_new, write_captions
from linernotes.pipelines.sources.files.playlist_json import tracks_from
from linernotes.pipelines.sources.files.text_files import BadValue
from linernotes.pipelines.sources.records import Playlist
from linernotes.pipelines.sources.services.clients import Services


class Captioner:
    """Writes titles and descriptions with a home's model, which it loads once.

    It also knows what the home knows about a track, such as its artist's tags. If no home is named and
    there is none in the usual place, it works without one.
    """

    def __init__(self, home: PathLike[str] | str | None = None) -> None:
        path = locate_home(Path(home) if home else None)
        if not home and not path.exists():
            self._empty_home = tempfile.TemporaryDirectory(prefix="linernotes-")
            path = Path(self._empty_home.name)
        self._writer = Writer.of(Home(path))
        self._writer.model(Services(self._writer.home).chat)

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
        _, inputs = inputs_of_new(self._writer, [playlist])
        [captions] = write_captions(
            self._writer, Services(self._writer.home), inputs, Wishes(n, None, title, hint)
        )
        return captions
