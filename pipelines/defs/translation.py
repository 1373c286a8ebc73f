"""Turns our steps into Dagster's assets and checks, under any key prefix."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg

from linernotes.pipelines.defs.steps import Made, Step, Work, filling, record_failure, working
from linernotes.pipelines.operations import contents
from linernotes.pipelines.operations.asset import Asset
from linernotes.pipelines.operations.failures import record_success
from linernotes.pipelines.operations.names import Names
from linernotes.runtime.source_code import source_digest
from linernotes.runtime.terminal import cell_text
from linernotes.warehouse.checks import UNIQUE_KEYS, Rule, offenders
from linernotes.warehouse.views import VIEWS

_ROWS_NAMED = 20
_ROWS_IN_SUMMARY = 3
_PREVIEW_CHARACTERS = 120


def dagster_assets(step: Step, names: Names) -> dg.AssetsDefinition:
    first = step.assets[0].name

    @dg.multi_asset(
        name=names.of(step.name),
        description=step.function.__doc__,
        specs=[_spec(asset, step, names) for asset in step.assets],
        check_specs=[
            dg.AssetCheckSpec(
                each.name, asset=names.key(first), description=each.description, blocking=each.blocking
            )
            for each in step.verdicts
        ],
        config_schema=step.config.to_fields_dict() if step.config else None,
        required_resource_keys={names.resource("home"), names.resource("audit")},
        pool=step.pool and names.of(step.pool),
    )
    def run(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
        with working(context, names, [asset.name for asset in step.assets]) as work:
            config = [step.config(**context.op_execution_context.op_config)] if step.config else []
            with filling(work.home, step.name):
                made = step.function(work, *config)
            each_made = [made] if isinstance(made, Made) else made
            results = [_result(work, *pair) for pair in zip(step.assets, each_made, strict=True)]
        yield from results

    return run


def dagster_checks(asset: Asset, names: Names) -> list[dg.AssetChecksDefinition]:
    """The asset's checks. One that fails names the offending rows, and stops what is downstream."""
    return [_check(asset, rule, names) for rule in (UNIQUE_KEYS, *asset.rules) if asset.tables]


def _spec(asset: Asset, step: Step, names: Names) -> dg.AssetSpec:
    metadata: dict[str, Any] = {}
    if asset.rows:
        [view] = (view for view in VIEWS if view.name == asset.rows.view)
        columns = [dg.TableColumn(each.name, each.type, each.doc) for each in view.columns]
        metadata = {"dagster/column_schema": dg.TableSchema(columns), "query": f"FROM {view.name}"}
    return dg.AssetSpec(
        names.key(asset.name),
        deps=[names.key(dep.name) for dep in asset.deps],
        description=asset.description,
        group_name=names.of(step.group),
        kinds=set(asset.kinds),
        metadata=metadata,
        code_version=source_digest(step.function.__module__.removeprefix("linernotes."), *step.code),
    )


def _result(work: Work, asset: Asset, made: Made) -> dg.MaterializeResult:
    metadata, version = (
        {name: value for name, value in made.details.items() if value is not None},
        made.version,
    )
    if rows := asset.rows:
        with contents.connect(work.home) as db:
            counted, preview = contents.count(db, rows), contents.first_rows(db, rows)
            version = version or contents.data_version(db, rows)
        metadata = {"dagster/row_count": counted.pop("rows"), **metadata}
        metadata |= {"rows_of": rows.of} if rows.of else {}
        metadata |= counted if counted["coverage"] is not None else {}
        metadata |= {"preview": _table(preview)} if preview else {}
    record_success(work.home.store, asset.name)
    return dg.MaterializeResult(
        asset_key=work.names.key(asset.name),
        metadata=metadata,
        data_version=dg.DataVersion(version) if version else None,
        check_results=[
            _check_result(work, asset, verdict.name, passed, found, verdict.blocking)
            for verdict, (passed, found) in made.verdicts.items()
        ],
    )


def _table(rows: list[dict[str, Any]]) -> dg.TableMetadataValue:
    """Rows as a table for Dagster's UI. Its cells are plain text, whereas Markdown could hold a link."""

    def cell(value: Any) -> str:
        text = cell_text(value)
        return text if len(text) <= _PREVIEW_CHARACTERS else text[: _PREVIEW_CHARACTERS - 1] + "…"

    return dg.MetadataValue.table(
        [dg.TableRecord({name: cell(value) for name, value in row.items()}) for row in rows],
        dg.TableSchema([dg.TableColumn(name) for name in rows[0]]),
    )


def _check(asset: Asset, rule: Rule, names: Names) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=names.key(asset.name),
        name=rule.name,
        description=rule.description,
        blocking=True,
        required_resource_keys={names.resource("home")},
    )
    def check(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        with working(context, names, [asset.name], rule.name) as work:
            broken = {table.name: offenders(work.home.store, rule, table) for table in asset.tables}
            count = sum(len(rows or ()) for rows in broken.values())
            named = [
                f"{table}({', '.join(f'{column}={value}' for column, value in row.items())})"
                for table, rows in broken.items()
                for row in (rows or [])[:_ROWS_NAMED]
            ]
            metadata = {
                "offending": count,
                "offending_rows": dg.MetadataValue.json(named),
                "tables_scanned": sum(rows is not None for rows in broken.values()),
            }
            found = f"{count} offending: {'; '.join(named[:_ROWS_IN_SUMMARY])}" if count else None
            return _check_result(work, asset, rule.name, not count, found, True, metadata)

    return check


def _check_result(
    work: Work,
    asset: Asset,
    name: str,
    passed: bool,
    found: str | None,
    blocking: bool,
    metadata: Mapping[str, Any] | None = None,
) -> dg.AssetCheckResult:
    if passed:
        record_success(work.home.store, asset.name, name)
    elif blocking:
        work.context.log.error(f"Check {name} failed on {asset.name}: {found}")
        record_failure(work.context, work.home.store, [asset.name], f"{name}: {found}", name)
    return dg.AssetCheckResult(
        check_name=name,
        passed=passed,
        description=found,
        severity=dg.AssetCheckSeverity.ERROR if blocking else dg.AssetCheckSeverity.WARN,
        metadata=metadata,
    )
