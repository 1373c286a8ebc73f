"""The checks of each asset's tables. One that fails names the offending rows, and stops later assets."""

from typing import Any

import dagster as dg

from linernotes.pipelines.asset_state.asset_rows import ROWS
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.defs.steps import explaining, record_check
from linernotes.warehouse.checks import UNIQUE_KEYS, Rule, offenders

_ROWS_NAMED = 20
_ROWS_IN_SUMMARY = 3


def table_checks(names: Names) -> list[dg.AssetChecksDefinition]:
    return [
        _check(name, rule, names)
        for name, rows in ROWS.items()
        if rows.tables
        for rule in (UNIQUE_KEYS, *rows.rules)
    ]


def _check(asset: str, rule: Rule, names: Names) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=names.key(asset),
        name=rule.name,
        description=rule.description,
        blocking=True,
        required_resource_keys={names.resource("home")},
    )
    def check(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        home = getattr(context.resources, names.resource("home"))
        with explaining(context, home, [asset], rule.name):
            broken = {table.name: offenders(home.store, rule, table) for table in ROWS[asset].tables}
            count = sum(len(rows or ()) for rows in broken.values())
            named = [
                f"{table}({', '.join(f'{column}={value}' for column, value in row.items())})"
                for table, rows in broken.items()
                for row in (rows or [])[:_ROWS_NAMED]
            ]
            metadata: dict[str, Any] = {
                "offending": count,
                "offending_rows": dg.MetadataValue.json(named),
                "tables_scanned": sum(rows is not None for rows in broken.values()),
            }
            found = f"{count} offending: {'; '.join(named[:_ROWS_IN_SUMMARY])}" if count else None
            result = dg.AssetCheckResult(
                check_name=rule.name, passed=not count, description=found, metadata=metadata
            )
            record_check(context, home.store, asset, result)
        return result

    return check
