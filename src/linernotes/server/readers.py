"""The feature store and the captioner of a home, opened again when its settings change."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from linernotes.home import stored_settings

Reader = TypeVar("Reader")


def following(opener: Callable[[Path], Reader], home: Path) -> Callable[[], Reader]:
    """Gives a reader, opened on first use. The reader itself follows the tables and the current model."""
    opened_with, lock = lru_cache(1)(lambda _settings: opener(home)), threading.Lock()

    def reader() -> Reader:
        settings = stored_settings(home)
        with lock:
            return opened_with(settings)

    return reader
