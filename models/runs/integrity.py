"""Finds damage to a home's stored models. It needs no torch."""

from contextlib import suppress
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.models.captioners.stored_files import is_finished, record_checksums, require_whole
from linernotes.models.runs.folders import run_folders
from linernotes.models.runs.pointers import CURRENT, PINNED, Pointers


def damaged_models(root: Path) -> list[str]:
    """One sentence, with its remedy, for each damaged model or pointer of the home at `root`.

    A model without checksums that reads well has them recorded, so that later damage is found.
    """
    pointers, faults = Pointers(root), []
    folders = {folder.name: folder for folder in run_folders(pointers.folder) if is_finished(folder)}
    for folder in folders.values():
        try:
            require_whole(folder)
        except LinernotesError as fault:
            faults.append(str(fault))
        else:
            with suppress(OSError):  # a read-only home
                record_checksums(folder)
    for name in (CURRENT, PINNED):
        if (run_id := pointers.read(name)) and run_id not in folders:
            faults.append(
                f"{pointers.folder / name} is damaged, or names a model that is gone: choose one with "
                "`linernotes model use RUN`, or run `linernotes run`"
            )
    return faults
