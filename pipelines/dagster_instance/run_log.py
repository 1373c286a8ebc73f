"""Copies our warnings and progress into the log of a Dagster run."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from linernotes.runtime.progress import progress_in_words
from linernotes.runtime.terminal import printable

PROGRESS_SECONDS = 30.0


class Forwarder(logging.Handler):
    def __init__(self, run_log: logging.Logger) -> None:
        super().__init__()
        self._run_log, self.has_warned = run_log, False

    def emit(self, record: logging.LogRecord) -> None:
        self.has_warned |= record.levelno >= logging.WARNING
        self._run_log.log(record.levelno, printable(record.getMessage()))


@contextmanager
def logging_to(run_log: logging.Logger) -> Iterator[Forwarder]:
    """Within the block, the run's log gets what we log, and a line of progress every half minute."""
    log, forwarder = logging.getLogger("linernotes"), Forwarder(run_log)
    level, done, started = log.level, threading.Event(), time.monotonic()

    def tell_progress() -> None:
        while not done.wait(PROGRESS_SECONDS):
            elapsed = f"Still at work after {time.monotonic() - started:.0f} s"
            run_log.info("; ".join(progress_in_words()) or elapsed)

    teller = threading.Thread(target=tell_progress, daemon=True)
    log.addHandler(forwarder)
    log.setLevel(level or logging.INFO)
    teller.start()
    try:
        yield forwarder
    finally:
        done.set()
        teller.join()
        log.setLevel(level)
        log.removeHandler(forwarder)
