"""What an analysis finds, and keeping it for as long as its inputs stay the same."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from linernotes.runtime.digest import digest
from linernotes.runtime.source_code import source_digest
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import AUDIT_RESULTS


@dataclass(frozen=True)
class Result:
    measure: str
    value: float
    annotator: str | None = None
    trained_on: str | None = None
    spread: float | None = None

    @classmethod
    def over_seeds(
        cls,
        measure: str,
        values: Sequence[float],
        annotator: str | None = None,
        trained_on: str | None = None,
    ) -> "Result":
        spread = float(np.std(values, ddof=1)) if len(values) > 1 else None
        return cls(measure, float(np.mean(values)), annotator, trained_on, spread)


def analyse_if_changed(
    store: Store, audit: str, analysis: str, settings: object, analyse: Callable[[], Iterable[Result]]
) -> bool:
    """Runs and stores an analysis if its captions or settings have changed. Returns whether it did."""
    with store.connect() as db:
        captions = scalar(
            db,
            """SELECT md5(string_agg(
                md5((item_id, annotator, caption, aspects, music)::VARCHAR) ORDER BY position))
            FROM audit_captions WHERE audit = ?""",
            audit,
        )
        known = scalar(
            db,
            "SELECT inputs_hash FROM audit_results WHERE audit = ? AND analysis = ? LIMIT 1",
            audit,
            analysis,
        )
    shared = {
        "audit": audit,
        "analysis": analysis,
        "inputs_hash": digest(captions, settings, source_digest("models.audit")),
    }
    if known == shared["inputs_hash"] or not (captions or known):
        return False
    rows = AUDIT_RESULTS.rows(asdict(result) | shared for result in analyse())
    return store.replace(AUDIT_RESULTS, rows, audit, analysis)
