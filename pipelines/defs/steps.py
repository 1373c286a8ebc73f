"""What surrounds an asset's function when it runs: its lock, its log, its failures and its rows' metadata."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.operations import contents
from linernotes.pipelines.operations.asset_rows import ROWS
from linernotes.pipelines.operations.deletions import finish_deleting
from linernotes.pipelines.operations.failures import Failure, record_failures, record_success
from linernotes.pipelines.operations.names import ON_REQUEST_TAG
from linernotes.pipelines.operations.run_log import logging_to
from linernotes.runtime.causes import one_line, plain_cause
from linernotes.warehouse.store import Store

Context = dg.AssetExecutionContext | dg.AssetCheckExecutionContext | dg.OpExecutionContext


def step(always: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Goes under `@dg.asset`, on a function that takes `home`. It is skipped while its inputs stay the same.

    `always` is for a step that reads what no table or setting shows, such as a service.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def run(*args: Any, **given: Any) -> Iterator[dg.MaterializeResult]:
            context, home = dg.AssetExecutionContext.get(), given["home"]
            assets = [key.path[-1] for key in context.assets_def.keys]
            with explaining(context, home, assets):
                with filling(home.open(), function.__name__):
                    made = function(*args, **given)
                    made = [made] if isinstance(made, dg.MaterializeResult) else list(made)
                results = [_with_rows(context, home, each) for each in made]
            yield from results

        return run

    return decorate


def _with_rows(context: dg.AssetExecutionContext, home: HomeResource, made: Any) -> dg.MaterializeResult:
    asset = (made.asset_key or context.asset_key).path[-1]
    metadata = {name: value for name, value in (made.metadata or {}).items() if value is not None}
    of_rows, version = contents.describe(home.open(), ROWS[asset]) if asset in ROWS else ({}, None)
    record_success(home.store, asset)
    for check in made.check_results:
        record_check(context, home.store, asset, check)
    return dg.MaterializeResult(
        asset_key=home.names.key(asset),
        metadata=of_rows | metadata,
        data_version=made.data_version or (dg.DataVersion(version) if version else None),
        check_results=made.check_results,
    )


@contextmanager
def explaining(
    context: Context, home: HomeResource, assets: Sequence[str] = (), check: str | None = None
) -> Iterator[None]:
    """Within the block, the run's log gets our warnings and progress, and a failure's plain cause."""
    with logging_to(context.log):
        try:
            yield
        except Exception as error:
            cause = (
                plain_cause(error)
                or f"An unexpected fault, whose trace is in Dagster's log: {one_line(error)}"
            )
            context.log.error(cause)
            with suppress(OSError, LinernotesError):  # such as a full disk, which the cause then names
                _record_failure(context, Store(Path(home.path)), assets, cause, check)
            raise dg.Failure(cause) from error


def record_check(context: Context, store: Store, asset: str, result: dg.AssetCheckResult) -> None:
    name = result.check_name
    if result.passed:
        record_success(store, asset, name)
    elif result.severity == dg.AssetCheckSeverity.ERROR:
        context.log.error(f"Check {name} failed on {asset}: {result.description}")
        _record_failure(context, store, [asset], f"{name}: {result.description}", name)


def _record_failure(
    context: Context, store: Store, assets: Sequence[str], cause: str, check: str | None
) -> None:
    if ON_REQUEST_TAG not in context.run.tags:
        run_id = context.run.run_id
        record_failures(
            store, (Failure(asset=name, run_id=run_id, cause=cause, check=check) for name in assets)
        )


@contextmanager
def filling(home: Home, step: str) -> Iterator[None]:
    """Holds the step's lock, and afterwards publishes what it stored to `linernotes.duckdb`."""
    finish_deleting(home)
    with home.store.lock(f"asset-{step}"):
        try:
            yield
        except BaseException:
            with suppress(Exception):  # the first error is the one to report
                home.store.publish()
            raise
        home.store.publish()
