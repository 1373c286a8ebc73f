"""Publishing takes longer than a small asset does, so those that end close together share it."""

from contextlib import suppress
from threading import Timer

from linernotes.warehouse.store import Store

WITHIN_SECONDS = 10


class Publisher:
    def __init__(self, store: Store) -> None:
        self._store, self._is_due = store, False
        self._timer: Timer | None = None

    def soon(self) -> None:
        if not self._is_due:
            self._is_due, self._timer = True, Timer(WITHIN_SECONDS, self._publish)
            self._timer.start()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
            self._store.publish()

    def _publish(self) -> None:
        self._is_due = False
        with suppress(Exception):  # `close` tries again, and reports the cause
            self._store.publish()
