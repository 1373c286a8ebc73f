"""The state of all that a step may read. While it stays the same, the step has nothing to do."""

import shutil
from collections.abc import Collection
from typing import Any

from linernotes.home import REPORT_FILE, Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES, ROWS
from linernotes.pipelines.asset_state.changes import SECTIONS, setting
from linernotes.pipelines.asset_state.remembering import commits, stamp
from linernotes.runtime.paths import user_path
from linernotes.runtime.plugins import is_plugin, plugin_version
from linernotes.warehouse.tables import TABLES

_FILES = {"captioner": "models/**/*", "previews": "audio", "report": REPORT_FILE}


def written_by(assets: Collection[str]) -> set[str]:
    """The assets' tables, and the patterns of their files."""
    held = [ROWS[asset] for asset in assets if asset in ROWS]
    tables = {table.name for rows in held for table in (*rows.tables, *rows.also_writes)}
    return tables | {_FILES[asset] for asset in assets if asset in _FILES}


def stored_state(home: Home, names: Collection[str]) -> dict[str, Any]:
    files = {
        each: list(map(stamp, sorted(home.path.glob(each)))) for each in _FILES.values() if each in names
    }
    return files | commits(home, [table.name for table in TABLES if table.name in names])


def input_state(home: Home, lineage: Collection[str]) -> dict[str, Any]:
    """The state for a step whose own and upstream assets are `lineage`.

    Every table and setting counts, unless it belongs to other assets alone. So one that nobody declared costs
    a needless run, and never a missed one.
    """
    unowned = {table.name for table in TABLES} - written_by(ASSET_NAMES)
    stored = (unowned | written_by(lineage)) - {"refreshes"}  # a log, which every refresh adds to
    others = {name for name in SECTIONS if setting(name).path[-1] not in lineage}
    settings = home.settings.model_dump(mode="json", exclude_unset=True, exclude={*others, "feeds"})
    named = [value for section in settings.values() for value in section.values() if isinstance(value, str)]
    own_code = [*settings.get("audio", {}).get("descriptors", ()), settings.get("model", {}).get("name", "")]
    return stored_state(home, stored) | {
        "settings": settings,
        "named files": [stamp(path) for each in named if (path := home.path / user_path(each)).is_file()],
        "own code": [plugin_version(name) for name in own_code if is_plugin(name)],
        "encoders": [home.encoders.audio, home.encoders.tags],
        "java": bool(shutil.which("java")),
    }
