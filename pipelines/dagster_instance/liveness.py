"""Tells a run of ours that was killed from one that is alive. A killed run would hold its pool for ever."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import Timeout

from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.asset_state.names import Names
from linernotes.warehouse.store import Store

_IN_PROGRESS = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
_START_UP_SECONDS = 600


@contextmanager
def showing_life(store: Store, run_id: str) -> Iterator[None]:
    """Holds the run's lock. If this process is killed, the lock's file stays and the lock is free."""
    lock = store.lock(f"run-{run_id}")
    lock.acquire()
    try:
        yield
    finally:
        with store.lock("liveness"):  # or the file could be seen just after its lock is released
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)


def fail_killed_runs(store: Store, instance: dg.DagsterInstance, names: Names) -> None:
    """Fails the runs that left a free lock here, and those of our jobs or assets that never started.

    Any other run may be somebody else's, or alive on another machine.
    """
    keys = set(map(names.key, ASSET_NAMES))
    for record in instance.get_run_records(dg.RunsFilter(statuses=_IN_PROGRESS)):
        run, lock = record.dagster_run, store.lock(f"run-{record.dagster_run.run_id}")
        only_our_assets = bool(run.asset_selection) and keys.issuperset(run.asset_selection or ())
        never_started = (
            (names.tags.items() <= run.tags.items() or only_our_assets)
            and record.start_time is None
            and time.time() - record.update_timestamp.timestamp() > _START_UP_SECONDS
        )
        with store.lock("liveness"), suppress(Timeout):
            if never_started or Path(lock.lock_file).exists():
                with lock.acquire(blocking=False):
                    # Dagster has no public way to fail a run. Its own run monitor calls this.
                    instance.report_run_failed(run, "Its process was killed.")
                Path(lock.lock_file).unlink(missing_ok=True)


def skip_if_busy(instance: dg.DagsterInstance, names: Names, job: str) -> dg.SkipReason | None:
    unfinished = [dg.DagsterRunStatus.QUEUED, *_IN_PROGRESS]
    busy = instance.get_runs_count(dg.RunsFilter(job_name=job, tags=names.tags, statuses=unfinished))
    return dg.SkipReason(f"The last {job} has not finished.") if busy else None
