"""Rules that stored rows must keep. Each returns the rows that break it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.warehouse.catalog import read_files
from linernotes.warehouse.memos import Memo, commits
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store


@dataclass(frozen=True)
class Rule:
    name: str
    description: str
    offenders: Callable[[DuckDBPyConnection, Table, str | None], pa.Table]
    """It is also given a relation of the rows written since it last passed, or None for all."""
    also_reads: tuple[Table, ...] = ()


def _key(table: Table) -> str:
    return ", ".join(f'"{column}"' for column in table.key)


def duplicate_keys(db: DuckDBPyConnection, table: Table, new: str | None = None) -> pa.Table:
    key = _key(table)
    near = f"WHERE hash({key}) IN (SELECT hash({key}) FROM {new})" if new else ""
    query = f"SELECT {key}, count(*) AS copies FROM stored.{table.name} {near} GROUP BY ALL HAVING copies > 1"
    return db.sql(f"{query} ORDER BY ALL").to_arrow_table()


def bad_vectors(db: DuckDBPyConnection, table: Table, new: str | None = None) -> pa.Table:
    """Vectors that have a wrong length, a value that is not finite, or nothing but zeros."""
    mixed = f"FROM stored.{table.name} GROUP BY encoder_version HAVING min(dimensions) != max(dimensions)"
    if not new or scalar(db, f"SELECT true {mixed}"):  # then new rows can change which length is right
        new = f"stored.{table.name}"
    return db.sql(f"""
        SELECT {_key(table)}, len(embedding) AS length
        FROM {new}
        JOIN (
            SELECT encoder_version, mode(dimensions) AS expected FROM stored.{table.name} GROUP BY ALL
        ) USING (encoder_version)
        WHERE len(embedding) != expected
            OR list_count(embedding) != expected
            OR NOT isfinite(list_sum(embedding))
            OR (list_min(embedding) = 0 AND list_max(embedding) = 0)
        ORDER BY ALL
    """).to_arrow_table()


UNIQUE_KEYS = Rule("unique_keys", "No two rows share a key.", duplicate_keys)
FINITE_VECTORS = Rule("finite_vectors", "Vectors are finite, not zero, and of the right length.", bad_vectors)


def offenders(store: Store, rule: Rule, table: Table) -> list[dict[str, Any]] | None:
    """The rows that break the rule. None, without a scan, if the table has not changed since it passed."""
    layout, versions = store.layout, store.layout.versions()
    if table.name not in versions:
        return None
    name = f"{table.name}-{rule.name}"
    read = commits(layout, (each.name for each in (table, *rule.also_reads)), versions)
    if (passed := Memo(layout, f"passed-{name}", read)).read():
        return None
    sound, files = Memo(layout, f"sound-{name}"), layout.data_files(table.name, versions[table.name])
    new = [str(layout.table(table.name) / file) for file in sorted({*files} - {*(sound.read() or ())})]
    with store.connect(versions) as db:
        suspects = f"({read_files(db, table, new)})" if len(new) < len(files) else None
        rows = rule.offenders(db, table, suspects).to_pylist()
    if not rows:
        sound.write(files)
        passed.write(True)
    return rows
