"""Takes rows out of a table and, for a purge, out of every file that the table has ever had."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from tempfile import TemporaryFile

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.warehouse.layout import Layout
from linernotes.warehouse.log_erasing import erase_from_log
from linernotes.warehouse.schema import Table
from linernotes.warehouse.storage import Location, write_whole
from linernotes.warehouse.store import Store

Clean = Callable[[pa.Table], pa.Table]
"""Takes some rows of a table, and gives what is to stay of them."""

_BATCH_ROWS = 16_384


def remove_rows(
    store: Store, table: Table, column: str, keys: Collection[str], condition: str = "true"
) -> bool:
    """Removes the rows that have one of the keys in the column and meet the condition, which is SQL."""
    with duckdb.connect() as db:
        db.register("keys", pa.table({"key": pa.array(keys, pa.string())}))

        def clean(rows: pa.Table) -> pa.Table:
            db.register("batch", rows.append_column("nth", pa.arange(0, rows.num_rows)))
            goes = f'"{column}" IN (FROM keys) AND ({condition})'
            return rows.take(
                db.sql(f"SELECT nth FROM batch WHERE ({goes}) IS NOT true ORDER BY 1").to_arrow_table()[0]
            )

        return rewrite(store, table, clean)


def rewrite(store: Store, table: Table, clean: Clean, purge: bool = False) -> bool:
    """Puts all rows through `clean`, in one commit, and returns whether any changed.

    With `purge`, no older file or log entry keeps what went. It can be called again after a kill.
    """
    layout, name = store.layout, table.name
    if layout.version(name) < 0:
        return False

    def cleaned_rows() -> pa.Table | None:
        layout.check_files(name)
        files = [layout.table(name) / file for file in layout.data_files(name)]
        if not any(_would_change(table, file, clean) for file in files):
            return None
        # Through a file with no name, so that the table need not fit in memory and a kill leaves nothing.
        with TemporaryFile(dir=layout.root) as spool:
            with pa.ipc.new_stream(spool, table.schema) as writer:
                for rows in (rows for file in files for rows in _batches(table, file)):
                    writer.write_table(clean(rows))
            spool.flush()
            return pa.ipc.open_stream(pa.py_buffer(mmap(spool.fileno(), 0, access=ACCESS_READ))).read_all()

    has_changed = store.rewrite(table, cleaned_rows)
    if purge:
        with store.lock(f"write-{name}"):
            _delete_older_files(layout, table, clean)
            erase_from_log(layout, name)
    return has_changed


def purged_files(layout: Layout, name: str) -> set[str]:
    """The names of the data files that a purge deleted, though a training set may need them."""
    return {marker.stem for marker in (layout.table(name) / "_purged").glob("*.gone")}


def every_file(layout: Layout, name: str) -> list[str]:
    """The table's current and replaced data files, as far as they open."""
    files = []
    for file in layout.table(name).glob("*.parquet"):
        with suppress(OSError, pa.ArrowException), file.open("rb") as opened, pq.ParquetFile(opened):
            files.append(str(file))
    return files


def rows_ever(layout: Layout, table: Table) -> Iterator[pa.Table]:
    """The rows of the table's current and replaced data files, as far as they can be read."""
    for file in layout.table(table.name).glob("*.parquet"):
        with suppress(OSError, pa.ArrowException):
            yield from _batches(table, file)


def _batches(table: Table, file: Location) -> Iterator[pa.Table]:
    with file.open("rb") as opened, pq.ParquetFile(opened) as parquet:
        for batch in parquet.iter_batches(_BATCH_ROWS):
            held, nulls = dict(zip(batch.schema.names, batch.columns, strict=True)), pa.nulls(batch.num_rows)
            yield pa.table({name: held.get(name, nulls) for name in table.schema.names}).cast(table.schema)


def _would_change(table: Table, file: Location, clean: Clean) -> bool:
    # Arrow takes NaN for unequal to itself, which at worst rewrites a file that could have stayed.
    return any((kept := clean(rows)) is not rows and not kept.equals(rows) for rows in _batches(table, file))


def _delete_older_files(layout: Layout, table: Table, clean: Clean) -> None:
    """Deletes the table's old data files that hold purged rows, or that cannot be read to tell."""
    folder, current = layout.table(table.name), set(layout.data_files(table.name))
    set_aside = (layout.damaged(table.name), layout.unclaimed(table.name))
    for file in [file for place in (folder, *set_aside) for file in place.glob("*.parquet*")]:
        try:
            stays = file.name in current or not _would_change(table, file, clean)
        except (OSError, pa.ArrowException):
            stays = False
        if not stays:
            write_whole(folder / "_purged" / f"{file.name}.gone", "")
            file.unlink()
