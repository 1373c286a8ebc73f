"""The tables at fixed versions, as lists of files. It can be sent to another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import duckdb

from linernotes.errors import LinernotesError
from linernotes.warehouse import catalog
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.storage import Storage


@dataclass(frozen=True)
class Snapshot:
    files: dict[str, list[str]] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Per table whose log cannot be read, the cause."""
    storage: Storage = field(default_factory=Storage)
    audio_version: str | None = None
    """The audio encoder version that `playlist_vectors` averages."""

    @classmethod
    def of(cls, layout: Layout, versions: Mapping[str, int], audio_version: str | None = None) -> "Snapshot":
        snapshot = cls(storage=layout.storage, audio_version=audio_version)
        for name, version in versions.items():
            from deltalake.exceptions import DeltaError

            folder = layout.table(name)
            try:
                files = layout.data_files(name, version)
            except LinernotesError as error:
                snapshot.unreadable[name] = str(error)
            except (DeltaError, OSError) as error:
                snapshot.unreadable[name] = f"{folder / '_delta_log'}: {' '.join(str(error).split())[:200]}"
            else:
                snapshot.files[name] = [str(folder / file) for file in files]
        return snapshot

    def is_whole(self) -> bool:
        return not self.unreadable and all(
            self.storage.path(file).exists() for files in self.files.values() for file in files
        )

    def connect(self, as_of: datetime | None = None) -> duckdb.DuckDBPyConnection:
        """A new connection with all the views. With `as_of` (UTC), they leave out what was observed later."""
        db = self.storage.connect()
        catalog.create_views(
            db, self.files, self.unreadable, as_of, lazy=True, audio_version=self.audio_version
        )
        return db
