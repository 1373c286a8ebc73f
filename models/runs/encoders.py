"""Sets a home to the encoders that a run was trained on, since a network reads no others."""

import logging
from contextlib import suppress

from pydantic import ValidationError

from linernotes.home import Home
from linernotes.models.captioners.interface import Recipe
from linernotes.models.runs.registry import Run
from linernotes.runtime.plugins import is_imported_name, is_plugin
from linernotes.settings.encoders import AudioOptions, TagOptions
from linernotes.settings.file import change_settings
from linernotes.warehouse.queries import scalar

log = logging.getLogger("linernotes")


def adopt_encoders(home: Home, run: Run) -> None:
    """Sets a home that has no tracks yet to the run's built-in encoders. A file never names a user's code."""
    with home.store.connect() as db:
        if scalar(db, "SELECT count(*) FROM stored.tracks"):
            return
    for section, options in (("audio", AudioOptions), ("tags", TagOptions)):
        name = getattr(run.encoders, section).partition("@")[0]
        if section not in run.modalities or is_plugin(name) or is_imported_name(name):
            continue
        if name != getattr(home.settings, section).encoder:
            with suppress(ValidationError):
                change_settings(home.settings_file, {section: {"encoder": options(encoder=name).encoder}})
                log.info("Set `encoder` under [%s] to %s, which the model was trained on", section, name)


def warn_of_other_encoder(home: Home, run: Run) -> None:
    recipe = Recipe.read(run.folder)
    if recipe.dimensions and (refusal := recipe.other_encoder(home.encoders)):
        log.warning("%s: set `encoder` in %s before it captions", refusal, home.settings_file)
