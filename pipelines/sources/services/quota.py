"""Keeps all threads and processes of a home, together, within a service's quota."""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock

from linernotes.runtime.atomic import write_atomically

# The service counts calls as they arrive, which is less evenly than they are sent.
_MARGIN = 1.06


class Quota:
    """Spaces calls evenly. Its file also holds any pause that the service asked for, which outlives a run.

    Where the file cannot be written, as in a read-only home, this process keeps the count to itself.
    """

    def __init__(self, file: Path, calls: int, seconds: float) -> None:
        self._file, self._calls, self._seconds = file, calls, seconds
        self._threads = threading.Lock()
        self._is_shared = os.access(file.parent, os.W_OK)
        self._last_call = self._paused_until = 0.0
        self._processes = (
            FileLock(file.with_suffix(".lock"), poll_interval=0.005) if self._is_shared else nullcontext()
        )

    def wait_for_turn(self, max_pause: float) -> float | None:
        """Waits until a call is allowed. For a pause over `max_pause`, returns its end at once instead."""
        with self._in_step():
            if self._paused_until - time.time() > max_pause:
                return self._paused_until
            spacing = _MARGIN * self._seconds / self._calls
            due = max(min(self._last_call, time.time()) + spacing, self._paused_until)
            time.sleep(max(0.0, due - time.time()))
            self._last_call = time.time()
        return None

    def pause(self, seconds: float) -> None:
        with self._in_step():
            self._paused_until = max(self._paused_until, time.time() + seconds)

    def limit_to(self, calls: int) -> None:
        self._calls = max(1, min(self._calls, calls))

    @contextmanager
    def _in_step(self) -> Iterator[None]:
        """Holds the locks, takes up what other processes did, and then tells them what this one did."""
        with self._threads, self._processes:
            with suppress(OSError, ValueError):
                own = self._last_call, self._paused_until
                self._last_call, self._paused_until = map(max, own, json.loads(self._file.read_bytes()))
            yield
            if self._is_shared:
                write_atomically(self._file, json.dumps([self._last_call, self._paused_until]))
