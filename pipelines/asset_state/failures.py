"""Which of our assets are failing. Steps record it in the home, whichever Dagster instance runs them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from pydantic import BaseModel, TypeAdapter, ValidationError

from linernotes.pipelines.asset_state.names import Names
from linernotes.runtime.atomic import write_atomically
from linernotes.warehouse.store import Store

log = logging.getLogger("linernotes")

FAILS_AS_TAG = "linernotes/fails_as"
"""On a job: the asset on which a failure of a whole run, such as a kill, is shown."""
_RUNS_SEARCHED = 20
_FAILURES_KEPT = 500


class Failure(BaseModel):
    asset: str
    run_id: str
    cause: str
    check: str | None = None
    mended: bool = False


_FAILURES = TypeAdapter(list[Failure])


def record_failures(store: Store, failures: Iterable[Failure]) -> None:
    with _recorded(store) as recorded:
        recorded += failures


def record_success(store: Store, asset: str, check: str | None = None) -> None:
    """Marks the failures of an asset, or of one of its checks, as mended."""
    if _file(store).exists():
        with _recorded(store) as recorded:
            for failure in recorded:
                failure.mended |= (failure.asset, failure.check) == (asset, check)


def reword_failures(store: Store, reword: Callable[[str], str]) -> None:
    if _file(store).exists():
        with _recorded(store) as recorded:
            for failure in recorded:
                failure.cause = reword(failure.cause)


def last_materialized(instance: dg.DagsterInstance, key: dg.AssetKey) -> float | None:
    event = instance.get_latest_materialization_event(key)
    return event.timestamp if event else None


def standing_failures(store: Store, instance: dg.DagsterInstance, names: Names) -> dict[str, Failure]:
    """Per asset, the latest failure that no success has followed."""
    recorded = _read(store)
    explained = {failure.run_id for failure in recorded}
    whole_runs = [each for each in _failed_runs(instance, names) if each.run_id not in explained]
    return {failure.asset: failure for failure in (*whole_runs, *recorded) if not failure.mended}


def _failed_runs(instance: dg.DagsterInstance, names: Names) -> Iterator[Failure]:
    ours = dg.RunsFilter(tags=names.tags, statuses=[dg.DagsterRunStatus.FAILURE])
    if not (failed := instance.get_run_records(ours, limit=_RUNS_SEARCHED)):
        return
    ends = instance.fetch_run_status_changes(dg.DagsterEventType.RUN_FAILURE, limit=_FAILURES_KEPT).records
    messages = {end.event_log_entry.run_id: end.event_log_entry.message for end in ends}
    for record in reversed(failed):
        run, ended = record.dagster_run, record.end_time or record.update_timestamp.timestamp()
        asset = run.tags.get(FAILS_AS_TAG)
        if asset and ended > (last_materialized(instance, names.key(asset)) or 0):
            cause = f"The {run.job_name} run failed: {messages.get(run.run_id) or 'see its log'}"
            yield Failure(asset=asset, run_id=run.run_id, cause=cause)


def _file(store: Store) -> Path:
    return store.layout.root / "failures.json"


def _read(store: Store) -> list[Failure]:
    try:
        return _FAILURES.validate_json(_file(store).read_bytes())
    except FileNotFoundError:
        return []
    except ValidationError:
        log.warning("%s is damaged: `linernotes run` writes it again, with what still fails", _file(store))
        return []


@contextmanager
def _recorded(store: Store) -> Iterator[list[Failure]]:
    with store.lock("failures"):
        yield (failures := _read(store))
        write_atomically(_file(store), _FAILURES.dump_json(failures[-_FAILURES_KEPT:]).decode())
