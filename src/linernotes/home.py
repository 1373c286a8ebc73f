"""A home: the one folder that holds all state."""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.paths import user_path
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.storage import Storage
from linernotes.warehouse.store import Store

if TYPE_CHECKING:
    from linernotes.features.audio.interface import AudioEncoder
    from linernotes.features.dataset.inputs import EncoderVersions
    from linernotes.features.tags.encoders import TagEncoder
    from linernotes.settings.file import Settings

SETTINGS_FILE = "linernotes.toml"
REPORT_FILE = "reports/report.html"
DELETING_FILE = "deleting.json"
HOME_VARIABLE = "LINERNOTES_HOME"


def locate_home(path: os.PathLike[str] | str | None = None, usual: str = "linernotes-home") -> Path:
    return user_path(Path(path or os.environ.get(HOME_VARIABLE) or usual)).resolve()


def stored_settings(home: Path) -> bytes:
    """The content of the settings file. Unlike `Home`, it refuses a folder that is no home yet."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return (home / SETTINGS_FILE).read_bytes()
    raise LinernotesError(f"{home} is not a Linernotes home: create one with `linernotes init`")


class Home:
    """A folder of settings, tables and models. Opening creates it, with `initial` or the default settings."""

    def __init__(self, path: Path | str | None = None, initial: "Settings | None" = None) -> None:
        self.path = locate_home(path)
        if self.path.is_file():
            raise LinernotesError(f"{self.path} is a file, and a home is a folder")
        Store(self.path)  # a home of a later format is refused before its settings are
        self.settings_file = self.path / SETTINGS_FILE
        self.report_file = self.path / REPORT_FILE
        if not self.settings_file.exists():
            from linernotes.settings.file import Settings, render_settings

            write_atomically(self.settings_file, render_settings(initial or Settings()))
        # Checking the settings takes longer than a quick query, so what follows from them is kept.
        self._checked = digest(self.settings_file.read_bytes().hex(), Path(__file__).stat().st_mtime_ns)
        storage = self._recall("storage") or self._keep(
            "storage", self.settings.storage.model_dump(exclude={"history"})
        )
        self.store = Store(self.path, Storage(**storage))
        self.store.audio_version = self._recall("audio_version") or self._audio_version()

    def _recall(self, name: str) -> Any:
        """The value that was cached under this name for today's settings, or None."""
        with suppress(FileNotFoundError, KeyError, ValueError):
            return json.loads((self.path / "locks" / f"{name}.json").read_bytes())[self._checked]
        return None

    def _keep(self, name: str, value: Any) -> Any:
        if self._recall(name) != value:
            with suppress(OSError):  # a read-only home works it out each time
                write_atomically(self.path / "locks" / f"{name}.json", json.dumps({self._checked: value}))
        return value

    def _audio_version(self) -> str:
        """The audio encoder's version, or its name if it cannot be loaded, so that queries still run."""
        name = self.settings.audio.encoder
        with suppress(LinernotesError, OSError):
            return self.audio_encoder.version
        return name

    @cached_property
    def settings(self) -> "Settings":
        from linernotes.settings.file import read_settings

        return read_settings(self.settings_file)

    @cached_property
    def audio_encoder(self) -> "AudioEncoder":
        from linernotes.features.audio.encoders import audio_encoder

        encoder = audio_encoder(self.settings.audio, self.path)
        # An edit to a user's own encoder changes its version, and not the settings.
        self.store.audio_version = self._keep("audio_version", encoder.version)
        return encoder

    @cached_property
    def tag_encoder(self) -> "TagEncoder":
        from linernotes.features.tags.encoders import tag_encoder

        return tag_encoder(self.settings.tags, self.path)

    @property
    def encoders(self) -> "EncoderVersions":
        from linernotes.features.dataset.inputs import EncoderVersions

        return EncoderVersions(
            self.audio_encoder.version, self.tag_encoder.version, self.settings.tags.from_audio
        )

    def check_encoders(self) -> None:
        """Refuses an `imported:NAME` of which no vector is stored, since every track would go without."""
        from linernotes.settings.encoders import IMPORTED, NO_VECTORS

        for section, view in (("audio", "audio_embeddings"), ("tags", "tag_embeddings")):
            name = getattr(self.settings, section).encoder
            if name.startswith(IMPORTED) and name != NO_VECTORS:
                with self.store.connect() as db:
                    stored = scalar(db, f"SELECT list(DISTINCT encoder ORDER BY encoder) FROM stored.{view}")
                if name not in (stored or ()):
                    raise LinernotesError(
                        f"`encoder` under [{section}] is {name}, which has no vectors here. The stored "
                        f"encoders are: {', '.join(stored or ['none'])}. Name one, or `import --vectors`"
                    )
