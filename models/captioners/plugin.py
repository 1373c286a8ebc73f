"""A user's own model: a class with `caption(playlist, learned)`, and perhaps `fit(examples)`.

It sees plain dicts only. What `fit` returns is stored as JSON, and comes back as `learned`.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.features.text.cleaning import clean_title
from linernotes.models.captioners.interface import CaptionModel, Drafts, Recipe
from linernotes.models.captioners.taken import Taken
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.causes import one_line
from linernotes.runtime.plugins import make_plugin
from linernotes.runtime.progress import progress
from linernotes.settings.models import ModelOptions

RAISED = "raised an error"
"""In the evidence of a caption that the built-in model wrote for that cause."""
_LEARNED_FILE = "learned.json"


class PluginModel(CaptionModel):
    is_scored_as_published = reads_any_hint = True

    def __init__(self, recipe: Recipe, learned: Any = None) -> None:
        self.recipe, self._name, self._learned = recipe, recipe.options.name, learned
        self._model = make_plugin(self._name, "model", "caption(playlist, learned)")

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        model = super().start(options, encoders, train)
        if train and hasattr(model._model, "fit"):
            examples = [{"playlist": _plain(each.inputs), **asdict(each.caption)} for each in train]
            try:
                model._learned = json.loads(json.dumps(model._model.fit(examples)))
            except (Exception, SystemExit) as error:
                raise LinernotesError(
                    f"`fit` of {options.name} failed, or gave what JSON cannot hold: {_cause(error)}"
                ) from error
        return model

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        return cls(recipe, json.loads((folder / _LEARNED_FILE).read_bytes()))

    def save_parts(self, folder: Path) -> None:
        write_atomically(folder / _LEARNED_FILE, json.dumps(self._learned))

    def drafts(self, playlists: Sequence[PlaylistInputs], count: int, taken: Taken) -> Iterator[Drafts]:
        with progress("Captioning", len(playlists), "playlists", leave=False) as bar:
            for playlist in playlists:
                yield self._ask(playlist)
                bar.update()

    def _ask(self, playlist: PlaylistInputs) -> Drafts:
        try:
            answer = self._model.caption(_plain(playlist), self._learned)
        except (Exception, SystemExit) as error:
            return playlist, [], f"{self._name} {RAISED} ({_cause(error)})"
        fields = answer if isinstance(answer, Mapping) else {}
        title, description = playlist.title or _text(fields.get("title")), _text(fields.get("description"))
        if title and description:
            return playlist, [Caption(title, description)], ""
        lacking = "caption" if answer is None else "dict with the texts `title` and `description`"
        return playlist, [], f"{self._name} gave no {lacking}"


def _plain(playlist: PlaylistInputs) -> dict[str, Any]:
    """Copies the playlist's facts into plain values, so that a plug-in cannot change the profile."""
    return asdict(playlist.profile) | {
        "title": playlist.title,
        "hint": playlist.hint,
        "track_ids": list(playlist.tracks),
        "tags": dict(playlist.tag_counts),
    }


def _text(given: object) -> str | None:
    return clean_title(given.encode(errors="replace").decode()) if isinstance(given, str) else None


def _cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {_text(one_line(error)[:200])}"
