"""Rules that stored rows must keep. Each returns the rows that break it."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.warehouse.schema import Table


def _key(table: Table) -> str:
    return ", ".join(f'"{column}"' for column in table.key)


def duplicate_keys(db: DuckDBPyConnection, table: Table) -> pa.Table:
    query = (
        f"SELECT {_key(table)}, count(*) AS copies FROM stored.{table.name} GROUP BY ALL HAVING copies > 1"
    )
    return db.sql(f"{query} ORDER BY ALL").to_arrow_table()


def bad_vectors(db: DuckDBPyConnection, table: Table) -> pa.Table:
    """Vectors that have a wrong length, a value that is not finite, or nothing but zeros."""
    return db.sql(f"""
        SELECT {_key(table)}, len(embedding) AS length
        FROM stored.{table.name}
        JOIN (
            SELECT encoder_version, mode(dimensions) AS expected FROM stored.{table.name} GROUP BY ALL
        ) USING (encoder_version)
        WHERE len(embedding) != expected
            OR list_count(embedding) != expected
            OR NOT isfinite(list_sum(embedding))
            OR (list_min(embedding) = 0 AND list_max(embedding) = 0)
        ORDER BY ALL
    """).to_arrow_table()


def playlists_in_two_splits(db: DuckDBPyConnection, table: Table) -> pa.Table:
    return db.sql(f"""
        SELECT playlist_id, list(source || ': ' || split ORDER BY source, split) AS splits
        FROM stored.{table.name} WHERE split IS NOT NULL
        GROUP BY playlist_id HAVING count(DISTINCT split) > 1
        ORDER BY ALL
    """).to_arrow_table()
