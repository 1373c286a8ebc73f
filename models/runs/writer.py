"""Which model writes a home's captions now."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.profiles.stored import read_profiles
from linernotes.home import Home
from linernotes.models.captioners.composing.house_style import Described, House, traits_of
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.captioners.language_model.model import Chat, LanguageModel
from linernotes.models.runs.pointers import Pointers
from linernotes.models.runs.registry import UNTRAINED, WRITING_CODE, Run, current_run, model_code, read_run
from linernotes.models.runs.renewal import runnable
from linernotes.runtime.digest import digest
from linernotes.runtime.plugins import is_plugin
from linernotes.runtime.source_code import source_digest
from linernotes.settings.models import ModelOptions
from linernotes.warehouse.queries import sql_file

log = logging.getLogger("linernotes")


@dataclass
class Writer:
    """The current run's model, or an untrained one if there is no run that suits the settings."""

    home: Home
    run: Run | None
    name: str

    @classmethod
    def of(cls, home: Home) -> Self:
        pointers, named = Pointers(home.path), home.settings.model.name
        run = read_run(home.store, pointers.current)
        if pointers.current and not run:
            log.warning(
                "The current model (%s) is missing or unfinished, so captions are written without it: "
                "`linernotes run` trains one",
                pointers.current,
            )
        run = run and runnable(home.store, run)
        if run and pointers.pinned and not run.needs_naming:
            return cls(home, run, run.model)
        if named == "llm":  # it takes the house style of a run that has one
            has_style = run and run.model != "rule" and run.modalities == ["profile"]
            return cls(home, run if has_style else None, named)
        if named == "rule" or is_plugin(named):
            return cls(home, run if run and run.model == named else None, named)
        if run and is_plugin(run.model):  # a user's code runs only while the settings name it
            run = None
        # Nothing goes to a server unless today's settings say so.
        return cls(home, run, run.model if run and run.model != "llm" else "linernotes")

    @classmethod
    def of_run(cls, home: Home) -> Self:
        """The writer with the current run's own model. Refuses one that the settings must name and do not."""
        run = current_run(home.store)
        if run.needs_naming and run.model != home.settings.model.name:
            remedy = "`linernotes model use --unpin`" if Pointers(home.path).pinned else "`captioner`"
            raise LinernotesError(
                f"The current model is {run.model}, and the settings no longer name it: run {remedy} first"
            )
        return cls(home, runnable(home.store, run), run.model)

    @property
    def run_id(self) -> str:
        return self.run.id if self.run else UNTRAINED

    @property
    def modalities(self) -> list[str]:
        return self.run.modalities if self.run else ["profile"]

    @property
    def encoders(self) -> EncoderVersions:
        return self.run.encoders if self.run and self.modalities != ["profile"] else self.home.encoders

    @property
    def version(self) -> str:
        """A digest of everything but the playlist that could change a caption."""
        llm = self.home.settings.llm
        server = llm.model_dump(include={"base_url", "model"}) if self.name == "llm" else None
        return digest(self.run_id, self.name, server, model_code(self.name), source_digest(*WRITING_CODE))

    def model(self, chat: Chat, is_tested: bool = False) -> CaptionModel:
        """In a test it knows only what its run learned, which holds no copy of a test playlist."""
        if self.name == "llm" and isinstance(self._loaded, Composer):
            return LanguageModel(self._loaded, chat, {} if is_tested else self._approved())
        return self._loaded

    def _approved(self) -> dict[str, House]:
        """The latest approved captions of each language, read anew so that a decision counts at once."""
        houses: dict[str, House] = {}
        barred = [source.lower() for source in self.home.settings.dataset.test_only_sources]
        with self.home.store.connect() as db:
            listed = db.sql(sql_file(__name__, "examples"), params=[barred]).to_arrow_table()
            for row, profile in zip(listed.to_pylist(), read_profiles(db, listed), strict=True):
                example = Described(caption=row["caption"], traits=traits_of(profile), author=row["owner"])
                houses.setdefault(row["language"], House()).described.append(example)
        return houses

    @cached_property
    def _loaded(self) -> CaptionModel:
        if self.run:
            return CaptionModel.load(self.run.folder, self.home.settings.training.device)
        return CaptionModel.untrained(ModelOptions(name=self.name), self.encoders, [])
