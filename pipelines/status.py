"""Rows, coverage, freshness and failures per asset."""

from datetime import UTC, datetime
from typing import Any

from pipelines.coverage import ASSETS, coverage
from pipelines.history import last_materialized, open_instance
from pipelines.home import Home
from pipelines.refresh.alerts import find_problems, post_new_problems


def asset_status(home: Home) -> list[dict[str, Any]]:
    """Also posts to the webhook, so that an overdue refresh is heard of when the daemon itself is down."""
    rows = []
    with home.store.connect() as db, open_instance(home) as instance:
        problems = find_problems(home, instance)
        post_new_problems(home, instance)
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
