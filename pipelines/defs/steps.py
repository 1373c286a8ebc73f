"""What surrounds an asset's function when it runs: its lock, its log, its failures and its rows' metadata."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial, wraps
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.asset_state import contents
from linernotes.pipelines.asset_state.asset_rows import ROWS
from linernotes.pipelines.asset_state.changes import ROWS_TAG, counts
from linernotes.pipelines.asset_state.failures import Failure, record_failures, record_success
from linernotes.pipelines.asset_state.inputs import input_state, stored_state, written_by
from linernotes.pipelines.asset_state.names import ON_REQUEST_TAG
from linernotes.pipelines.dagster_instance.deletions import finish_deleting
from linernotes.pipelines.dagster_instance.report_link import report_link
from linernotes.pipelines.dagster_instance.run_log import Forwarder, logging_to
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.runtime.causes import one_line, plain_cause
from linernotes.warehouse.memos import Memo
from linernotes.warehouse.store import Store

UPSTREAM = "upstream"
Context = dg.AssetExecutionContext | dg.AssetCheckExecutionContext | dg.OpExecutionContext


def step(
    always: bool = False, ignores: Sequence[str] = (), outside: Callable[..., object] = lambda *_: ()
) -> Callable[[Any], Any]:
    """Goes under `@dg.asset`, on a function that takes `home`. It is skipped while its inputs stay the same.

    `always` is for a step that asks a service. `ignores` names upstream tables that do not shape its rows.
    `outside` takes the context and the home, and gives the state of anything else that the step reads, or
    None if it must run.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def run(**given: Any) -> Iterator[dg.MaterializeResult]:
            context, home = dg.AssetExecutionContext.get(), given["home"]
            assets = {key.path[-1] for key in context.assets_def.keys}
            upstream = {name for spec in context.assets_def.specs for name in spec.metadata.get(UPSTREAM, ())}
            options = (each for name, each in given.items() if name not in ("context", "home"))
            is_plain = all(each.model_dump() == type(each)().model_dump() for each in options)
            with explaining(context, home, assets) as log, filling(here := home.open(), function.__name__):
                memo, state = partial(Memo, here.store.layout, function.__name__), None
                if upstream and is_plain and not always and (beyond := outside(context, home)) is not None:
                    state = input_state(here, upstream | assets, ignores) | {"outside": beyond}
                if state and (said := memo(state).read()):
                    made = list(map(_repeated, said))
                else:
                    memo().write(None)  # work that fails or is killed must not leave the last memo standing
                    made = function(**given)
                    made = [made] if isinstance(made, dg.MaterializeResult) else list(made)
                    if state and not log.has_warned:  # what was warned of is tried, and said, again
                        # All else keeps its state from before the work, since an import may land during it.
                        state |= stored_state(here, written_by(assets) - written_by(upstream - assets))
                        memo(state).write([_said(context, each) for each in made])
                results = [_with_rows(context, home, each) for each in made]
            yield from results

        return run

    return decorate


def _said(context: dg.AssetExecutionContext, made: Any) -> str:
    """A result as it reads when the step is skipped: nothing is new, and nothing was trained or scored."""
    metadata = {
        name: False if value is True else 0 if name.startswith("new_") else value
        for name, value in (made.metadata or {}).items()
        if value is not None
    }
    checks = [[each.check_name, each.passed, each.description, each.severity] for each in made.check_results]
    version = made.data_version and made.data_version.value
    return dg.serialize_value([made.asset_key or context.asset_key, metadata, version, checks])


def _repeated(said: str) -> dg.MaterializeResult:
    parts: Any = dg.deserialize_value(said)
    key, metadata, version, checks = parts
    return dg.MaterializeResult(
        asset_key=key,
        metadata=metadata | {"unchanged": True},
        data_version=version and dg.DataVersion(version),
        check_results=[
            dg.AssetCheckResult(check_name=name, passed=passed, description=found, severity=severity)
            for name, passed, found, severity in checks
        ],
    )


def _with_rows(context: dg.AssetExecutionContext, home: HomeResource, made: Any) -> dg.MaterializeResult:
    asset, here, version = (made.asset_key or context.asset_key).path[-1], home.open(), None
    metadata = {name: value for name, value in (made.metadata or {}).items() if value is not None}
    if rows := ROWS.get(asset):
        metadata, version = counts(here, rows) | metadata, contents.data_version(here, rows)
        if first := contents.first_rows(here, rows):  # as a table, since Markdown could hold a link
            schema = dg.TableSchema([dg.TableColumn(name) for name in first[0]])
            metadata["preview"] = dg.MetadataValue.table(list(map(dg.TableRecord, first)), schema)
    elif asset == "report":
        metadata |= report_link()
    record_success(home.store, asset)
    for check in made.check_results:
        record_check(context, home.store, asset, check)
    return dg.MaterializeResult(
        asset_key=home.names.key(asset),
        metadata=metadata,
        data_version=made.data_version or (dg.DataVersion(version) if version else None),
        check_results=made.check_results,
        tags={ROWS_TAG: version} if version else None,
    )


@contextmanager
def explaining(
    context: Context, home: HomeResource, assets: Collection[str] = (), check: str | None = None
) -> Iterator[Forwarder]:
    """Within the block, the run's log gets our warnings and progress, and a failure's plain cause."""
    with logging_to(context.log) as log:
        try:
            yield log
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
    context: Context, store: Store, assets: Collection[str], cause: str, check: str | None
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
