"""Puts a key prefix on an asset, so that one Dagster project can hold several homes."""

from inspect import signature
from typing import Any

import dagster as dg

from linernotes.pipelines.asset_state.names import Names


def renamed(asset: dg.AssetsDefinition, names: Names) -> dg.AssetsDefinition:
    """The asset under the prefix. Dagster can prefix its key, but not its op, pool or resources."""
    op: Any = asset.op
    function = op.compute_fn.decorated_fn
    wanted = signature(function).parameters
    resources = {name: names.resource(name) for name in op.required_resource_keys}

    def key(old: dg.AssetKey) -> dg.AssetKey:
        return old.with_prefix(list(names.prefix))

    @dg.multi_asset(
        name=names.of(op.name),
        description=function.__doc__,
        specs=[
            spec.replace_attributes(
                key=key(spec.key),
                deps=[dep._replace(asset_key=key(dep.asset_key)) for dep in spec.deps],
                group_name=names.of(spec.group_name or "default"),
            )
            for spec in asset.specs
        ],
        check_specs=[check._replace(asset_key=key(check.asset_key)) for check in asset.check_specs],
        config_schema=wanted["config"].annotation.to_fields_dict() if "config" in wanted else None,
        required_resource_keys=set(resources.values()),
        pool=op.pool and names.of(op.pool),
        backfill_policy=asset.backfill_policy,
    )
    def run(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        given = {name: getattr(context.resources, there) for name, there in resources.items()}
        if "context" in wanted:
            given["context"] = context
        if "config" in wanted:
            given["config"] = wanted["config"].annotation(**context.op_execution_context.op_config)
        return function(**given)

    return run
