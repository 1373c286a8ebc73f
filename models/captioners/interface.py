"""What every model is: a playlist's inputs in, captions out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import ClassVar, Self

from pydantic import BaseModel

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.stored_files import RECIPE_FILE, DamagedModel, require_whole
from linernotes.models.captioners.taken import Taken
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.causes import one_line
from linernotes.settings.models import ModelOptions

Drafts = tuple[PlaylistInputs, Iterable[Caption], str]
"""A playlist, its captions with the best first and, if there are none, the cause."""


class NothingToRead(LinernotesError):
    """No training playlist has an input of the kind that the model reads."""

    def __init__(self, options: ModelOptions) -> None:
        wanted = " or ".join(options.kind.modalities)
        super().__init__(f"No training playlist has {wanted}: {options.name} has nothing to learn from")


class Recipe(BaseModel):
    """The options, encoders and sizes from which a saved model is rebuilt."""

    options: ModelOptions
    encoders: EncoderVersions
    modalities: list[str]
    dimensions: dict[str, int]
    """The length of the vectors, for each modality that is read as vectors."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / RECIPE_FILE).read_bytes())
        except (FileNotFoundError, ValueError) as error:
            raise DamagedModel(folder, f"{RECIPE_FILE} cannot be read") from error

    @property
    def is_runnable(self) -> bool:
        """Whether today's model of this name reads what the stored one did."""
        return set(self.modalities) <= set(self.options.kind.modalities)

    def other_encoder(self, encoders: EncoderVersions) -> str | None:
        """Why the model cannot read vectors from these encoders, or None if it can."""
        for name in ("audio", "tags"):
            trained_on, given = getattr(self.encoders, name), getattr(encoders, name)
            if name in self.dimensions and given != trained_on:
                return (
                    f"The model was trained on {name} vectors from {trained_on}, and refuses those from "
                    f"{given}"
                )
        return None


class CaptionModel(ABC):
    """By itself, a model that reads the profile and learns nothing."""

    stand_in: "CaptionModel | None" = None
    """The built-in model with this one's house style, if it has one."""
    is_scored_as_published: ClassVar[bool] = False
    """Whether its captions are checked before they are scored. A paper's model is measured uncorrected."""
    reads_any_hint: ClassVar[bool] = False
    writes_any_language: ClassVar[bool] = False

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    @staticmethod
    def untrained(
        options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example], device: str = "auto"
    ) -> "CaptionModel":
        """Builds an untrained model, which reads those of its modalities that some playlist has."""
        model = resolve_name(options.kind.captioner).start(options.resolved(), encoders, train)
        model.move_to(device)
        return model

    @staticmethod
    def load(folder: Path, device: str = "auto") -> "CaptionModel":
        """Loads a model from its folder. Nothing is downloaded."""
        require_whole(folder)
        recipe = Recipe.read(folder)
        if not recipe.is_runnable:
            raise LinernotesError(
                f"This release cannot run the model in {folder}: `linernotes run` trains one"
            )
        captioner = resolve_name(recipe.options.kind.captioner)
        try:
            model = captioner.reopen(folder, recipe)
            model.load_weights(folder)
        except (LinernotesError, MemoryError):
            raise
        except Exception as error:  # each library has its own for a file that is not what it expects
            raise DamagedModel(folder, one_line(error)[:200]) from error
        model.move_to(device)
        return model

    def save_recipe(self, folder: Path) -> None:
        """Saves everything but a network's weights, which training writes whenever they improve."""
        self.save_parts(folder)
        write_atomically(folder / RECIPE_FILE, self.recipe.model_dump_json(indent=2))

    @property
    def styles(self) -> list[str]:
        """The authors in whose style it can write."""
        return []

    def style_named(self, name: str) -> str:
        """The known style of this name. Case is ignored, unless two authors differ by that alone."""
        if not self.styles:
            raise LinernotesError(
                "This model knows no styles. Only `linernotes` learns them, from each `owner` who has five "
                "training playlists or more"
            )
        alike = [style for style in self.styles if style.casefold() == name.strip().casefold()]
        if name not in self.styles and len(alike) != 1:
            raise LinernotesError(f"There is no style {name!r}. The styles are {', '.join(self.styles[:50])}")
        return name if name in self.styles else alike[0]

    def caption(self, playlists: Sequence[PlaylistInputs]) -> list[Caption]:
        """Each playlist's best caption. It is empty, and scores nothing, where the model wrote none."""
        return [next(iter(ranked), Caption("", "")) for _, ranked, _ in self.drafts(playlists, 1, Taken())]

    @abstractmethod
    def drafts(self, playlists: Sequence[PlaylistInputs], count: int, taken: Taken) -> Iterator[Drafts]:
        """Each playlist's captions: about `count`, and none that is `taken` if the model can avoid it."""

    @classmethod
    def start(cls, options: ModelOptions, encoders: EncoderVersions, train: Sequence[Example]) -> Self:
        """Builds the model, with all that it learns without gradient descent."""
        return cls(Recipe(options=options, encoders=encoders, modalities=["profile"], dimensions={}))

    @classmethod
    def reopen(cls, folder: Path, recipe: Recipe) -> Self:
        """Rebuilds the model from what `save_parts` wrote. A network's weights are loaded afterwards."""
        return cls(recipe)

    def save_parts(self, folder: Path) -> None:  # noqa: B027
        """Saves the model's own files, such as its vocabulary."""

    def load_weights(self, folder: Path) -> None:  # noqa: B027
        """Only a network has any."""

    def move_to(self, device: str) -> None:  # noqa: B027
        """Only a network has a device."""
