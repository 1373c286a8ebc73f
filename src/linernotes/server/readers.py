"""The feature store and the captioner of a home, opened again when its settings change."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from linernotes.errors import LinernotesError
from linernotes.home import SETTINGS_FILE

Reader = TypeVar("Reader")


class Following(Generic[Reader]):
    """Opens a reader on first use. The reader itself follows the tables and the current model."""

    def __init__(self, opener: Callable[[Path], Reader], home: Path) -> None:
        self._opener, self._home, self._settings_file = opener, home, home / SETTINGS_FILE
        self._lock = threading.Lock()
        self._opened: tuple[bytes, Reader] | None = None

    def __call__(self) -> Reader:
        try:
            settings = self._settings_file.read_bytes()
        except (FileNotFoundError, NotADirectoryError) as error:
            raise LinernotesError(
                f"{self._home} is not a Linernotes home: create one with `linernotes init`"
            ) from error
        with self._lock:
            if self._opened is None or self._opened[0] != settings:
                self._opened = settings, self._opener(self._home)
            return self._opened[1]
