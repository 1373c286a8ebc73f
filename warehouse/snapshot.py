"""The tables at fixed versions, as lists of files. It can be sent to another process."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

import duckdb
from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.warehouse import catalog
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.queries import literal
from linernotes.warehouse.schema import Table
from linernotes.warehouse.storage import Storage
from linernotes.warehouse.tables import TABLES
from linernotes.warehouse.views import VIEWS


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

    def connect(self, as_of: datetime | None = None) -> DuckDBPyConnection:
        """A new connection with all the views. With `as_of` (UTC), they leave out what was observed later."""
        db = self.storage.connect()
        self.create_views(db, as_of, lazy=True)
        return db

    def create_views(self, db: DuckDBPyConnection, as_of: datetime | None = None, lazy: bool = False) -> bool:
        """Creates the views, and returns whether every table could be read.

        One that cannot fails only the queries that need it. If `lazy`, the public views are bound on first
        use: that is quicker, but leaves no columns to comment on.
        """
        options = "WITH (DEFER_BINDING)" if lazy else ""
        db.execute("CREATE SCHEMA stored")
        is_whole = self.create_stored_views(db, TABLES, as_of)
        for view in VIEWS:
            body = catalog.view_body(db, view, self.audio_version)
            db.execute(f"CREATE VIEW {view.name} {options} AS {body}")
        return is_whole

    def create_stored_views(
        self, db: DuckDBPyConnection, tables: Iterable[Table], as_of: datetime | None = None
    ) -> bool:
        """Creates or replaces `stored.<table>` for these tables. Returns whether each could be read."""
        faults = dict(self.unreadable)
        for table in tables:
            body = catalog.read_files(db, table, self.files.get(table.name, ()))
            if as_of and (time := "stored_at" if "decision" in table.key else "observed_at") in table.key:
                body = f"FROM ({body}) WHERE {time} IS NULL OR {time} <= TIMESTAMP '{as_of:%F %T.%f}'"
            if as_of and "ended_at" in table.schema.names:
                ended = f"if(ended_at <= TIMESTAMP '{as_of:%F %T.%f}', ended_at, NULL)"
                body = f"SELECT * REPLACE ({ended} AS ended_at) FROM ({body})"
            try:
                db.execute(f"CREATE OR REPLACE VIEW stored.{table.name} AS {body}")
            except duckdb.Error as error:
                faults[table.name] = str(error).partition("\n")[0]
            if table.name in faults:
                message = f"Table {table.name} is damaged ({faults[table.name]}). Run `linernotes maintain`"
                failing = ", ".join(f'fault::{column.type} AS "{column.name}"' for column in table.columns)
                db.execute(f"""CREATE OR REPLACE VIEW stored.{table.name} AS SELECT {failing}
                    FROM (SELECT error({literal(message)})::VARCHAR AS fault) WHERE fault IS NULL""")
        return not faults
