"""Rows, coverage, freshness and failures per asset."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import dagster as dg

from linernotes.home import Home
from linernotes.pipelines.asset_state import contents
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES, ROWS
from linernotes.pipelines.asset_state.failures import last_materialized
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.instance import explaining_damage
from linernotes.pipelines.health.alerts import find_problems

_NO_ROWS = dict.fromkeys(("rows", "coverage", "coverage_of"))


def asset_status(
    home: Home, instance: dg.DagsterInstance, names: Names, assets: Sequence[str] = ASSET_NAMES
) -> list[dict[str, Any]]:
    rows = []
    problems = find_problems(home, instance, names)
    for asset in assets:
        with explaining_damage(home):
            succeeded = last_materialized(instance, names.key(asset))
        failure = "; ".join(problem.text for problem in problems if problem.asset == asset)
        rows.append(
            {
                "asset": asset,
                **(contents.count(home, ROWS[asset]) if asset in ROWS else _NO_ROWS),
                "materialized_at": succeeded and datetime.fromtimestamp(int(succeeded), UTC),
                "failure": failure or None,
            }
        )
    return rows
