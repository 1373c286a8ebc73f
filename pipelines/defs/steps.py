"""How a subject's `assets.py` declares its work, and what surrounds that work when it runs."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.defs.resources import AuditRequest, HomeResource
from linernotes.pipelines.operations.asset import Asset
from linernotes.pipelines.operations.deletions import finish_deleting
from linernotes.pipelines.operations.failures import Failure, record_failures
from linernotes.pipelines.operations.names import ON_REQUEST_TAG, Names
from linernotes.pipelines.operations.run_log import logging_to
from linernotes.pipelines.sources.services.clients import Services
from linernotes.runtime.causes import one_line, plain_cause
from linernotes.warehouse.store import Store

Context = dg.AssetExecutionContext | dg.AssetCheckExecutionContext | dg.OpExecutionContext


@dataclass(frozen=True)
class Work:
    """What a step's function is given."""

    context: Context
    names: Names
    services: Services

    @property
    def home(self) -> Home:
        return self.services.home

    @property
    def audit(self) -> AuditRequest:
        return getattr(self.context.resources, self.names.resource("audit"))


@dataclass(frozen=True)
class Verdict:
    """A check that a step makes as it works. One that does not block only warns."""

    name: str
    description: str
    blocking: bool = True


@dataclass(frozen=True)
class Made:
    """What a step says about one of its assets."""

    details: Mapping[str, Any] = field(default_factory=dict)
    verdicts: Mapping[Verdict, tuple[bool, str | None]] = field(default_factory=dict)
    """For each, whether it passed, and what was found."""
    version: str | None = None
    """The data version, where the asset's rows do not give it."""


@dataclass(frozen=True)
class Step:
    function: Callable[..., Made | Sequence[Made]]
    assets: Sequence[Asset]
    code: Sequence[str]
    pool: str | None
    config: type[dg.Config] | None
    verdicts: Sequence[Verdict]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def group(self) -> str:
        """The step's asset group, which is the name of its folder."""
        return self.function.__module__.split(".")[-2]


def makes(
    *assets: Asset,
    code: Sequence[str],
    pool: str | None = None,
    config: type[dg.Config] | None = None,
    verdicts: Sequence[Verdict] = (),
) -> Callable[[Callable[..., Made | Sequence[Made]]], Step]:
    """Declares the function that fills these assets. `code` names the modules that make their code version.

    The function takes a `Work`, and then the `config` if there is one. It returns a `Made` per asset.
    """
    return lambda function: Step(function, assets, code, pool, config, verdicts)


@contextmanager
def working(
    context: Context, names: Names, assets: Sequence[str] = (), check: str | None = None
) -> Iterator[Work]:
    """Opens the home. The run's log gets our warnings and progress, and a failure's plain cause."""
    resource: HomeResource = getattr(context.resources, names.resource("home"))
    with logging_to(context.log):
        try:
            yield Work(context, names, resource.services())
        except Exception as error:
            cause = (
                plain_cause(error)
                or f"An unexpected fault, whose trace is in Dagster's log: {one_line(error)}"
            )
            context.log.log(logging.ERROR, cause)
            with suppress(OSError, LinernotesError):  # such as a full disk, which the cause then names
                record_failure(context, Store(Path(resource.path)), assets, cause, check)
            raise dg.Failure(cause) from error


def record_failure(
    context: Context, store: Store, assets: Sequence[str], cause: str, check: str | None = None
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
