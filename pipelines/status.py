"""Rows, coverage, freshness and failures per asset."""

from datetime import UTC, datetime
from typing import Any

import dagster as dg

from linernotes.pipelines.coverage import ASSETS, coverage
from linernotes.pipelines.failures import last_materialized
from linernotes.pipelines.home import Home
from linernotes.pipelines.refresh.alerts import find_problems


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
