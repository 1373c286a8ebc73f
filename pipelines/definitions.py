"""Everything that Dagster loads. `dagster dev` finds `defs` through pyproject.toml."""

from pathlib import Path
from typing import Any

import dagster as dg

from pipelines.assets import captioning, catalogue, features
from pipelines.checks import CHECKS
from pipelines.home import locate_home
from pipelines.resources import HomeResource

ASSETS = dg.load_assets_from_modules([catalogue, features, captioning])


def definitions(home: Path, *jobs: Any) -> dg.Definitions:
    return dg.Definitions(
        assets=ASSETS,
        asset_checks=CHECKS,
        jobs=jobs,
        resources={"home": HomeResource(path=str(home))},
        # The default executor spends seconds starting each step, and each step uses every core anyway.
        executor=dg.in_process_executor,
    )


defs = definitions(locate_home())
