"""Brings a home of an earlier format to today's. There is a file per format, and each can be run twice.

Added columns and tables need no migration: a column that a file lacks reads as null.
"""

import json

from filelock import FileLock

from linernotes.errors import LinernotesError
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.migrations import format_2, format_3
from linernotes.warehouse.storage import Location, write_whole
from linernotes.warehouse.tables import FORMAT_VERSION

_STEPS = {2: format_2.migrate, 3: format_3.migrate}


def bring_up_to_date(layout: Layout) -> None:
    """Migrates an older home unless it is read-only, and refuses one from a later release.

    The stamp is written last, so a killed migration is done again.
    """
    stamps: list[Location] = [layout.root / "format.json"]
    if layout.storage.tables:
        if any((layout.root / "tables").glob("*")):
            raise LinernotesError(
                f"`tables` under [storage] would hide those in {layout.root / 'tables'}: move them there"
            )
        stamps.append(layout.tables / "format.json")
    try:
        oldest = min(map(_stamped_format, stamps))
        if oldest < FORMAT_VERSION and layout.is_writable:
            with FileLock(layout.root / "locks" / "migration.lock"):
                for target in range(max(oldest, 1) + 1, FORMAT_VERSION + 1):
                    _STEPS[target](layout)
                for stamp in stamps:
                    write_whole(stamp, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
    except OSError as error:
        if not layout.storage.tables:
            raise
        raise LinernotesError(f"Cannot reach the tables at {layout.tables}: {error}") from error


def _stamped_format(stamp: Location) -> int:
    if not stamp.exists():
        return 0
    try:
        version = int(json.loads(stamp.read_bytes())["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise LinernotesError(f"{stamp} is damaged: it should hold the home's format_version") from error
    if version > FORMAT_VERSION:
        raise LinernotesError(
            f"{stamp} says format {version}, and this Linernotes reads up to format {FORMAT_VERSION}: "
            "upgrade Linernotes to open it"
        )
    return version
