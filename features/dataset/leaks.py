"""The check that no playlist is in two splits. It knows nothing of the groups that made the split."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.dataset.copies import COPY_PERCENT, create_songs
from linernotes.warehouse import tables
from linernotes.warehouse.checks import Rule
from linernotes.warehouse.queries import sql_file
from linernotes.warehouse.schema import Table


def _leaks(db: DuckDBPyConnection, table: Table, _new: str | None) -> pa.Table:
    kept = f"SELECT source, playlist_id, split FROM stored.{table.name} WHERE split IS NOT NULL"
    create_songs(db, db.sql(kept).to_arrow_table())
    return db.sql(sql_file(__name__, "leaks"), params={"percent": COPY_PERCENT}).to_arrow_table()


ONE_SPLIT = Rule(
    "one_split_per_playlist",
    "No playlist is in two splits, under one id or as a copy with mostly the same songs.",
    _leaks,
    also_reads=(tables.PLAYLIST_SNAPSHOTS, tables.TRACKS, tables.TRACK_ALIASES),
)
