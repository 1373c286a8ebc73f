"""Tells Dagster what has changed outside its runs, so that its marks of what is out of date are true."""

import dagster as dg

from linernotes.pipelines.operations.names import Names

SECTIONS = ("dataset", "audio", "tags", "model", "training", "llm", "scoring", "audit")
"""The sections of the settings that shape an asset's rows. Each is an external asset."""


def setting(section: str, names: Names | None = None) -> dg.AssetKey:
    return (names or Names()).key(f"{section}_settings")
