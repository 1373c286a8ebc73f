"""What every asset reports."""

from typing import Any

import dagster as dg

from linernotes.home import Home
from linernotes.pipelines.operations.coverage import coverage


def materialized(home: Home, asset: str, **details: Any) -> dg.MaterializeResult:
    with home.store.connect() as db:
        covered = coverage(db, asset, home.encoders)
    metadata = details if covered.rows is None else {"dagster/row_count": covered.rows, **details}
    if covered.share is not None:
        metadata |= {"coverage": covered.share, "coverage_of": covered.of}
    return dg.MaterializeResult(asset_key=asset, metadata=metadata)
