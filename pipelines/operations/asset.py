"""All that is known about one asset. Each is declared once, in `defs/<subject>/assets.py`."""

from collections.abc import Sequence
from dataclasses import dataclass

from linernotes.pipelines.operations.contents import Rows
from linernotes.warehouse.checks import Rule
from linernotes.warehouse.schema import Table


@dataclass(frozen=True)
class Asset:
    name: str
    description: str
    deps: Sequence["Asset"] = ()
    kinds: Sequence[str] = ("deltalake",)
    rows: Rows | None = None
    tables: Sequence[Table] = ()
    """Those that its checks read. Each must have unique keys."""
    rules: Sequence[Rule] = ()
    """Further rules for those tables."""
    work: str | None = None
    """What the view `refreshes` calls its work with the services."""
