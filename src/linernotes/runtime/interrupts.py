"""Lets Ctrl-C stop a DuckDB query."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from duckdb import DuckDBPyConnection

Result = TypeVar("Result")


def interruptibly(db: DuckDBPyConnection, work: Callable[..., Result], *arguments: object) -> Result:
    """Calls `work`, which queries `db`, and stops the query if Ctrl-C comes first.

    DuckDB looks for signals only between tasks, and one task can take hours. So another thread runs it.
    """
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(work, *arguments)
        try:
            return call.result()
        finally:
            while not call.done():
                db.interrupt()
                wait([call], 0.05)
