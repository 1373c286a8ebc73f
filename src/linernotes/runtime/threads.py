"""Working through many items with few in hand."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Maps `work` over the items, in order.

    Unlike `Executor.map`, it takes an item only when there is room.
    """
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def commit_as_it_goes(
    items: Iterable[Item], commit: Callable[[list[Item]], object], seconds: float = 30
) -> None:
    """Commits what has come every so often, and also when an error ends the items, so little is lost."""
    batch: list[Item] = []
    due = time.monotonic() + seconds
    try:
        for item in items:
            batch.append(item)
            if time.monotonic() >= due:
                full, batch = batch, []
                commit(full)
                due = time.monotonic() + seconds
    finally:
        if batch:
            commit(batch)
