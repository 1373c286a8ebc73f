"""Rows, coverage, freshness and failures per asset."""

from datetime import UTC, datetime
from typing import Any

import dagster as dg

from linernotes.home import Home
from linernotes.pipelines.operations.alerts import find_problems
from linernotes.pipelines.operations.coverage import ASSETS, coverage
from linernotes.pipelines.operations.failures import last_materialized


def asset_status(home: Home, instance: dg.DagsterInstance) -> list[dict[str, Any]]:
    rows = []
    problems = find_problems(home, instance)
    with home.store.connect() as db:
        for asset in ASSETS:
            covered = coverage(db, asset, home.encoders)
            succeeded = last_materialized(instance, asset)
            rows.append(
                {
                    "asset": asset,
                    "rows": covered.rows,
                    "coverage": covered.share,
                    "coverage_of": covered.of,
                    "materialized_at": succeeded and datetime.fromtimestamp(int(succeeded), UTC),
                    "failure": "; ".join(problem.text for problem in problems if problem.asset == asset)
                    or None,
                }
            )
    return rows
