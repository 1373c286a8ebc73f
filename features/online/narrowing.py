"""Narrows a connection's tables to a few tracks, so that its views cost little in a large catalogue."""

from collections.abc import Iterable

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table

SUBJECT_COLUMNS = ("track_id", "song_key", "album_key", "release_key", "artist_key")
SUBJECTS = f"unnest([{', '.join(SUBJECT_COLUMNS)}])"
"""All that a track's tags can be on."""
_PUSHED_INTO_THE_SCAN = 2000


def narrow_to_playlists(db: DuckDBPyConnection, ids: Iterable[str]) -> list[str]:
    """Narrows a connection to these playlists, and returns the tracks that they ever held.

    Nobody else may be using the connection.
    """
    _keep(db, "playlist_snapshots", "playlist_id", list(ids))
    return _column(db, "SELECT DISTINCT unnest(track_ids) FROM stored.playlist_snapshots")


def narrow_to_tracks(
    db: DuckDBPyConnection, ids: Iterable[str], subjects: Iterable[str] = (), vectors: bool = True
) -> None:
    """Keeps all that the views show of these tracks, and the tags on any further `subjects`.

    Without `vectors`, each audio vector reads as null, which spares reading them.
    """
    asked = list(ids)
    _keep(db, "track_aliases", "track_id", asked)
    asked += _column(db, "SELECT same_as FROM stored.track_aliases WHERE same_as NOTNULL")
    for table in ("tracks", "previews", "track_values"):
        _keep(db, table, "track_id", asked)
    _keep(
        db,
        "audio_embeddings",
        "track_id",
        asked,
        "*" if vectors else "* REPLACE (NULL::FLOAT[] AS embedding)",
    )
    keys = [*subjects, *_column(db, f"SELECT DISTINCT {SUBJECTS} FROM stored.tracks")]
    _keep(db, "tags", "subject", keys)
    _keep(db, "album_lookups", "release_key", keys)


def lay_over(db: DuckDBPyConnection, table: Table, rows: pa.Table) -> None:
    """Shows these rows as if they had just been stored."""
    if not scalar(db, "SELECT count(*) FROM duckdb_tables() WHERE table_name = ?", f"narrowed_{table.name}"):
        _keep_rows(db, table.name, f"FROM stored.{table.name}", [])
    db.register("laid_over", rows.select([name for name in table.schema.names if name != "stored_at"]))
    db.execute(f"""INSERT INTO narrowed_{table.name} BY NAME SELECT *,
        (SELECT greatest(now()::TIMESTAMP, max(stored_at) + INTERVAL 1 MICROSECOND)
        FROM narrowed_{table.name}) AS stored_at FROM laid_over""")


def _keep(db: DuckDBPyConnection, table: str, column: str, keys: list[str], selected: str = "*") -> None:
    distinct = list(dict.fromkeys(key for key in keys if key is not None))
    db.register("kept_keys", pa.table({"key": pa.array(distinct, pa.string())}))
    # A list of constants lets the scan pass over the other columns of the rows that fail it.
    is_short = 0 < len(distinct) <= _PUSHED_INTO_THE_SCAN
    among = ", ".join("?" * len(distinct)) if is_short else "FROM kept_keys"
    _keep_rows(
        db,
        table,
        f"SELECT {selected} FROM stored.{table} WHERE {column} IN ({among})",
        distinct if is_short else [],
    )


def _keep_rows(db: DuckDBPyConnection, table: str, query: str, parameters: list[str]) -> None:
    db.execute(f"CREATE TABLE narrowed_{table} AS {query}", parameters)
    db.execute(f"CREATE OR REPLACE VIEW stored.{table} AS FROM main.narrowed_{table}")


def _column(db: DuckDBPyConnection, query: str) -> list[str]:
    return db.sql(query).to_arrow_table()[0].to_pylist()
