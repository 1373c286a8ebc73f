"""What our definitions are called in Dagster, and how our runs are told from other people's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import dagster as dg

from linernotes.errors import LinernotesError

OWN_JOB_TAG = "linernotes/assets"
"""On the runs of our own jobs, which have only our steps and take one process."""
ON_REQUEST_TAG = "linernotes/on_request"
"""On runs whose failure needs no alert, since whoever started one has seen it fail."""


@dataclass(frozen=True)
class Names:
    prefix: tuple[str, ...] = ()

    @classmethod
    def under(cls, key_prefix: str | Sequence[str] | None) -> "Names":
        parts = (key_prefix.split("/") if isinstance(key_prefix, str) else key_prefix) if key_prefix else ()
        if not all(isinstance(part, str) and re.fullmatch("[A-Za-z0-9_]+", part) for part in parts):
            raise LinernotesError(f"key_prefix is {key_prefix!r}: use only letters, digits and `_`")
        return cls(tuple(parts))

    def key(self, asset: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, asset])

    def of(self, name: str) -> str:
        """Puts the key prefix on the name of a job, schedule, sensor, op, group or pool."""
        return "_".join([*self.prefix, name])

    def resource(self, name: str) -> str:
        return self.of(f"linernotes_{name}")

    @property
    def tags(self) -> dict[str, str]:
        return {OWN_JOB_TAG: "/".join([*self.prefix, "*"])}
