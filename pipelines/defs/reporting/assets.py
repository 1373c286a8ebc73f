"""The page that sums up all the other assets."""

from pathlib import Path

import dagster as dg

from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ROWS
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.defs.steps import step
from linernotes.pipelines.health.alerts import find_problems
from linernotes.pipelines.health.status import asset_status
from linernotes.warehouse.memos import commits


def report_on(home: Home, instance: dg.DagsterInstance, names: Names, out: Path | None = None) -> Path:
    """Writes the report, and returns its path."""
    from linernotes.pipelines.report.page import write_report

    return write_report(home, asset_status(home, instance, names, list(ROWS)), out)


def _standing(context: dg.AssetExecutionContext, home: HomeResource) -> object:
    problems = find_problems(home.open(), context.instance, home.names)
    return [home.path, [problem.text for problem in problems], commits(home.store.layout, ["refreshes"])]


@dg.asset(
    deps=[
        "playlists",
        "caption_issues",
        "scores",
        "suggested_captions",
        "audit_categories",
        "audit_authorship",
        "audit_retrieval",
    ],
    kinds={"html"},
)
@step(outside=_standing)
def report(context: dg.AssetExecutionContext, home: HomeResource) -> dg.MaterializeResult:
    """One self-contained HTML page on the scores, the captions, the filter, coverage and the audits."""
    path = report_on(home.open(), context.instance, home.names)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path)})
