"""An audit's results, as the report and `linernotes audit` show them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.models.audit.corpus import FEWEST_TO_TRUST
from linernotes.models.audit.finding import Finding, read_finding
from linernotes.settings.audit import AuditOptions
from linernotes.warehouse.queries import records, scalar

_AUTHORS_SHOWN = 50

Cells = dict[tuple[str | None, str | None], dict[str, Any]]
"""Rows of `audit_results` for one measure, by annotator and by whom the model was trained on."""


@dataclass(frozen=True)
class AuditSection:
    name: str
    finding: Finding | None
    counts: dict[str, int]
    """Captions per author, for the largest, in order of name."""
    authors_not_shown: int
    results: dict[str, Cells]
    maps: dict[str, dict[str, str]]
    """Per space and author, an SVG path of dots."""

    @property
    def found_at(self) -> datetime:
        return max(row["stored_at"] for cells in self.results.values() for row in cells.values())

    @property
    def too_few(self) -> list[str]:
        return [f"{name} ({count})" for name, count in self.counts.items() if count < FEWEST_TO_TRUST]

    @property
    def categories(self) -> list[str]:
        return [measure for measure in self.results if measure.startswith("share_")]

    @property
    def directions(self) -> list[str]:
        return [measure for measure in self.results if measure.startswith("r10_")]

    def authors_in(self, measure: str) -> list[str]:
        return [author for author in self.counts if (author, None) in self.results.get(measure, {})]

    def value(self, measure: str, author: str | None = None, trained_on: str | None = None) -> float | None:
        return self.results.get(measure, {}).get((author, trained_on), {}).get("value")

    def mean(self, measure: str) -> float:
        return fmean(row["value"] for row in self.results[measure].values())


def audit_sections(db: DuckDBPyConnection, options: AuditOptions) -> list[AuditSection]:
    names = scalar(db, "SELECT list(DISTINCT audit ORDER BY audit) FROM audit_results")
    return [audit_section(db, name, options) for name in names or ()]


def audit_section(db: DuckDBPyConnection, name: str, options: AuditOptions) -> AuditSection:
    results: dict[str, Cells] = defaultdict(dict)
    for row in records(db, "FROM audit_results WHERE audit = ? ORDER BY measure", name):
        results[row["measure"]][row["annotator"], row["trained_on"]] = row
    counts = {str(author): int(row["value"]) for (author, _), row in results["captions"].items()}
    largest = sorted(counts, key=lambda author: (-counts[author], author))[:_AUTHORS_SHOWN]
    in_order = sorted(largest, key=lambda author: author.zfill(20) if author.isdigit() else author)
    maps: dict[str, dict[str, str]] = defaultdict(dict)
    for space, author, dots in db.execute(
        """SELECT space, annotator,
            string_agg(printf('M%.0f %.0fh0', 1000 * x, 1000 * y), '' ORDER BY position)
        FROM audit_maps JOIN audit_captions USING (audit, position) WHERE audit = ?
        GROUP BY space, annotator ORDER BY space DESC, count(*) DESC, annotator""",
        [name],
    ).fetchall():
        maps[space][author] = dots
    return AuditSection(
        name,
        read_finding(db, name, options.warn_above_gap),
        {author: counts[author] for author in in_order},
        len(counts) - len(largest),
        dict(results),
        dict(maps),
    )


def rows_by_author(section: AuditSection) -> list[dict[str, Any]]:
    measures = {name.removeprefix("share_"): name for name in section.categories}
    measures |= {f"f1_{space}": f"annotator_f1_{space}" for space in section.maps}
    return [
        {"annotator": author, "captions": count}
        | {
            label: None if (value := section.value(measure, author)) is None else f"{value:.2f}"
            for label, measure in measures.items()
        }
        for author, count in section.counts.items()
    ]
