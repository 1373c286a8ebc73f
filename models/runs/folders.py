"""Tells our models' folders from whatever else a user keeps under `models/`."""

import shutil
from pathlib import Path

from linernotes.models.captioners.stored_files import CHECKSUMS_FILE, PART_NAME, RESUME_FILE
from linernotes.models.runs.pointers import RUN_ID

IMPORTING = ".importing"
"""The folder into which an exported model is unpacked."""


def run_folders(parent: Path) -> list[Path]:
    return [folder for folder in sorted(parent.glob("*/")) if RUN_ID.fullmatch(folder.name)]


def remove_run_folder(folder: Path) -> None:
    """Deletes a model's files, and then its folder, unless the user has put something else there."""
    for file in list(folder.glob("*")):
        is_part = PART_NAME.fullmatch(file.name) or file.name in (CHECKSUMS_FILE, RESUME_FILE)
        if file.is_file() and (is_part or file.name.startswith(".tmp") or file.suffix == ".partial"):
            file.unlink()
    if not any(folder.glob("*")):
        shutil.rmtree(folder, ignore_errors=True)
