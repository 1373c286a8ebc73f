"""Rules that stored rows must keep. Each returns the rows that break it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.source_code import source_digest
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store


@dataclass(frozen=True)
class Rule:
    name: str
    description: str
    offenders: Callable[[DuckDBPyConnection, Table], pa.Table]
    also_reads: tuple[Table, ...] = ()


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


UNIQUE_KEYS = Rule("unique_keys", "No two rows share a key.", duplicate_keys)
FINITE_VECTORS = Rule("finite_vectors", "Vectors are finite, not zero, and of the right length.", bad_vectors)


def offenders(store: Store, rule: Rule, table: Table) -> list[dict[str, Any]] | None:
    """The rows that break the rule. None, without a scan, if the table has not changed since it passed."""
    layout, versions = store.layout, store.layout.versions()
    if table.name not in versions:
        return None
    layout.check_log(table.name)
    # The commit's own text, since a table that is restored from a backup uses its numbers again.
    read = [each.name for each in (table, *rule.also_reads) if each.name in versions]
    commits = [layout.commit_file(name, versions[name]).read_bytes().hex() for name in read]
    state = digest(commits, source_digest("warehouse.checks"))
    passed = layout.root / "locks" / f"passed-{table.name}-{rule.name}"
    if passed.exists() and passed.read_bytes() == state.encode():
        return None
    with store.connect(versions) as db:
        rows = rule.offenders(db, table).to_pylist()
    write_atomically(passed, "" if rows else state)
    return rows
