"""The state of all that a step may read. While it stays the same, the step has nothing to do."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from linernotes.home import REPORT_FILE, Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES, ROWS
from linernotes.pipelines.asset_state.changes import SECTIONS, setting
from linernotes.runtime.paths import user_path
from linernotes.runtime.plugins import is_plugin, plugin_version
from linernotes.warehouse.memos import commits
from linernotes.warehouse.tables import TABLES

_FILES = {"captioner": "models/**/*", "previews": "audio", "report": REPORT_FILE}
# A refresh adds to these even when no playlist has changed, and no asset is made from them.
_LOGS = {"refreshes", "feed_files", "playlist_followers"}


def written_by(assets: Collection[str]) -> set[str]:
    """The assets' tables, and the patterns of their files."""
    held = [ROWS[asset] for asset in assets if asset in ROWS]
    tables = {table.name for rows in held for table in (*rows.tables, *rows.also_writes)}
    return tables | {_FILES[asset] for asset in assets if asset in _FILES}


def stored_state(home: Home, names: Collection[str]) -> dict[str, Any]:
    files = {name: sorted(home.path.glob(name)) for name in _FILES.values() if name in names}
    stamps = {name: list(map(_stamp, paths)) for name, paths in files.items()}
    return stamps | commits(home.store.layout, {*names} - {*files})


def _stamp(path: Path) -> tuple[str, int, int] | None:
    with suppress(OSError):  # it was removed meanwhile
        return path.name, (stat := path.stat()).st_size, stat.st_mtime_ns
    return None


def input_state(home: Home, lineage: Collection[str], ignored: Collection[str]) -> dict[str, Any]:
    """The state for a step whose own and upstream assets are `lineage`.

    Every table and setting counts, unless it is `ignored` or belongs to other assets alone. So one that
    nobody declared costs a needless run, and never a missed one.
    """
    unowned = {table.name for table in TABLES} - written_by(ASSET_NAMES)
    stored = (unowned | written_by(lineage)) - {*_LOGS, *ignored}
    others = {name for name in SECTIONS if setting(name).path[-1] not in lineage}
    settings = home.settings.model_dump(mode="json", exclude_unset=True, exclude={*others, "feeds"})
    named = [value for section in settings.values() for value in section.values() if isinstance(value, str)]
    own_code = [*settings.get("audio", {}).get("descriptors", ()), settings.get("model", {}).get("name", "")]
    return stored_state(home, stored) | {
        "settings": settings,
        "named files": [_stamp(path) for each in named if (path := home.path / user_path(each)).is_file()],
        "own code": [plugin_version(name) for name in own_code if is_plugin(name)],
        "encoders": [home.encoders.audio, home.encoders.tags],
        "java": bool(shutil.which("java")),
    }
