"""How one kind of work with one service went. It becomes a row of `refreshes`, which alerts are read from."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import TypeVar

from linernotes.pipelines.sources.services.http import Deferred, ServiceDown, ServiceError, Withheld
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import REFRESHES

log = logging.getLogger("linernotes")

# Fewer failures than this are stragglers and no outage; fewer answers of "no such thing" are chance.
_FEWEST_IN_AN_OUTAGE = 10

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Refresh:
    source: str
    work: str
    status: str
    detail: str | None
    n_fetched: int
    n_failed: int
    n_changed: int | None


@dataclass
class Tally:
    source: str
    work: str
    answered: int = 0
    errors: list[ServiceError] = field(default_factory=list)

    def record(self, store: Store, changed: int | None = None, blocked: str | None = None) -> Refresh:
        """Stores how the work went in `refreshes`.

        Work other than playlists leaves a row only if there was some, or to end a standing failure.
        """
        detail = blocked or "; ".join(list(dict.fromkeys(map(str, self.errors)))[:3]) or None
        status = "blocked" if blocked else self._status()
        refresh = Refresh(self.source, self.work, status, detail, self.answered, len(self.errors), changed)
        with store.connect() as db:
            query = "SELECT arg_max(status, stored_at) FROM refreshes WHERE source = ? AND work = ?"
            was_failing = scalar(db, query, self.source, self.work) == "failed"
        if self.work == "playlists" or self.answered or self.errors or was_failing:
            store.append(REFRESHES, REFRESHES.rows([asdict(refresh)]))
        if self.errors:
            log.warning(
                "%s: %d %s are left for the next run: %s", self.source, len(self.errors), self.work, detail
            )
        return refresh

    def _status(self) -> str:
        if not self.errors:
            return "ok"
        if any(isinstance(error, Deferred) for error in self.errors):
            return "deferred"
        faults = [error for error in self.errors if not isinstance(error, Withheld)]
        if self.work == "playlists":
            return "failed" if len(faults) > self.answered or not self.answered else "partial"
        outage = len(faults) >= _FEWEST_IN_AN_OUTAGE or any(
            isinstance(error, ServiceDown) for error in faults
        )
        return "failed" if outage and len(faults) > self.answered else "partial"


def doubting_misses(
    answers: Iterable[Answer], exists: Callable[[Answer], bool | None]
) -> Iterator[tuple[Answer, bool]]:
    """Yields each answer, and whether to believe it.

    `exists` says whether an answer found something, or None if it cannot tell. A miss is held back until the
    service finds something again. If the answers end in ten misses or more, we assume an outage.
    """
    misses: list[Answer] = []
    for answer in answers:
        found = exists(answer)
        if found is False:
            misses.append(answer)
            continue
        if found:
            yield from ((miss, True) for miss in misses)
            misses = []
        yield answer, True
    yield from ((miss, len(misses) < _FEWEST_IN_AN_OUTAGE) for miss in misses)
