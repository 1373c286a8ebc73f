"""`linernotes.toml`: its sections, how it is read, and the commented file that a new home gets."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import tomlkit
from pydantic import ValidationError, model_validator

from linernotes.errors import SettingsMistake
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.causes import complaint
from linernotes.settings.audit import AuditOptions
from linernotes.settings.dataset import DatasetOptions
from linernotes.settings.encoders import AudioOptions, TagOptions
from linernotes.settings.feeds import FeedOptions
from linernotes.settings.language_model import LanguageModelOptions
from linernotes.settings.models import ComparisonOptions, ModelOptions, ScoringOptions, TrainingOptions
from linernotes.settings.refresh import RefreshOptions
from linernotes.settings.section import Options
from linernotes.settings.services import DeezerOptions, DiscogsOptions, NetworkOptions, SpotifyOptions
from linernotes.settings.storage import StorageOptions

_LARGE_DOWNLOADS = ("bertscore_model", "text_model")
"""A run uses these models only if the file names them, so a new file has them as comments."""


class Settings(Options):
    deezer: DeezerOptions = DeezerOptions()
    spotify: SpotifyOptions = SpotifyOptions()
    discogs: DiscogsOptions = DiscogsOptions()
    network: NetworkOptions = NetworkOptions()
    refresh: RefreshOptions = RefreshOptions()
    dataset: DatasetOptions = DatasetOptions()
    audio: AudioOptions = AudioOptions()
    tags: TagOptions = TagOptions()
    model: ModelOptions = ModelOptions()
    llm: LanguageModelOptions = LanguageModelOptions()
    training: TrainingOptions = TrainingOptions()
    scoring: ScoringOptions = ScoringOptions()
    comparison: ComparisonOptions = ComparisonOptions()
    audit: AuditOptions = AuditOptions()
    storage: StorageOptions = StorageOptions()
    feeds: tuple[FeedOptions, ...] = ()

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        names = ["deezer", "spotify", "discogs", *(feed.name.replace("-", "_") for feed in self.feeds)]
        if len(set(names)) < len(names):
            raise ValueError("each feed needs a `name` that no other feed or service has")
        if "llm" in (self.model.name, *self.comparison.models) and not (self.llm.base_url and self.llm.model):
            raise ValueError("the model llm needs `base_url` and `model` under [llm]")
        return self


def read_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise SettingsMistake(f"{path} is not UTF-8 text. Save the file as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsMistake(
            f"{path} is not valid TOML: {error}. Text goes in straight quotes, a Windows path in single "
            "ones, and true and false in lower case"
        ) from error
    except ValidationError as error:
        raise SettingsMistake(f"{path}: {_explain(error.errors()[0])}") from error


def render_settings(settings: Settings) -> str:
    document = tomlkit.document()
    document.add(tomlkit.comment("Linernotes settings. Relative paths start at this folder."))
    for name, options in (each for each in settings if each[0] != "feeds"):
        section = tomlkit.table()
        _comment(section, options.__doc__)
        for key, value in options.model_dump(mode="json").items():
            section.add(tomlkit.nl())
            _comment(section, type(options).model_fields[key].description)
            if key in _LARGE_DOWNLOADS and key not in options.model_fields_set:
                _comment(section, f"{key} = {tomlkit.item(value).as_string()}")
            else:
                section.add(key, value)
        document.add(name, section)
    if settings.feeds:  # `feeds = []` would forbid a later [[feeds]]
        document["feeds"] = [feed.model_dump() for feed in settings.feeds]
    return tomlkit.dumps(document)


def change_settings(path: Path, changes: dict[str, dict[str, Any]]) -> None:
    """Changes values in the settings file, and keeps the user's other lines and comments."""
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    for section, values in changes.items():
        table = document.setdefault(_as_spelled(section, document), {})
        table.update({_as_spelled(key, table): value for key, value in values.items()})
    write_atomically(path, tomlkit.dumps(document))


def _as_spelled(name: str, names: Iterable[str]) -> str:
    return next((each for each in names if each.lower() == name), name)


def _comment(section: Any, text: str) -> None:
    for line in text.splitlines():
        section.add(tomlkit.comment(line.strip()))


def _explain(problem: Any) -> str:
    where = ".".join(map(str, problem["loc"]))
    if where == "feeds":
        return "write each feed under [[feeds]], with two brackets"
    if problem["type"] != "extra_forbidden":
        return f"`{where}`: " * bool(where) + complaint(problem)
    sections = {name: type(options) for name, options in Settings()} | {"feeds": FeedOptions}
    known = [f"{name}.{key}" for name, section in sections.items() for key in section.model_fields]
    elsewhere = [name for name in known if name.endswith(f".{problem['loc'][-1]}")]
    close = difflib.get_close_matches(
        where.lower(), elsewhere or [*known, *Settings.model_fields], n=1, cutoff=0
    )
    return f"unknown setting `{where}`. Did you mean `{close[0]}`?"
