"""Whether a model's folder is finished, and whether it still holds what was written. It needs no torch."""

import hashlib
import json
import re
from pathlib import Path

from safetensors import SafetensorError, safe_open

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import write_atomically

RECIPE_FILE = "linernotes.json"
WEIGHTS_FILE = "model.safetensors"
RESUME_FILE = "resume.safetensors"
RESULT_FILE = "training.json"
"""Training writes it after all that the model needs."""
CHECKSUMS_FILE = "SHA256SUMS"
"""As `sha256sum` writes it. It is written last, so a kill can leave a finished folder without it."""

PART_NAME = re.compile(r"[a-z][a-z_]{0,40}\.(json|jinja|model)|merges\.txt|model\.safetensors")
"""The files that a model or its tokeniser may read."""


class DamagedModel(LinernotesError):
    def __init__(self, folder: Path, fault: str) -> None:
        self.fault = fault
        super().__init__(
            f"The model in {folder} is damaged ({fault}): delete that folder and run `linernotes run`, "
            "or import an exported copy"
        )


def is_finished(folder: Path) -> bool:
    return (folder / RESULT_FILE).exists() or (folder / CHECKSUMS_FILE).exists()


def parts_of(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if PART_NAME.fullmatch(file.name))


def checksums_of(folder: Path) -> str:
    """The text of `CHECKSUMS_FILE` for the files as they are now."""
    lines = []
    for part in parts_of(folder):
        with part.open("rb") as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {part.name}\n")
    return "".join(lines)


def record_checksums(folder: Path) -> None:
    """Writes the checksums unless they exist. Writing them again would hide damage."""
    if not (folder / CHECKSUMS_FILE).exists():
        write_atomically(folder / CHECKSUMS_FILE, checksums_of(folder))


def require_whole(folder: Path) -> None:
    if not is_finished(folder):
        raise LinernotesError(f"The model in {folder} is missing or unfinished: `linernotes run` trains it")
    try:
        fault = _changed(folder) if (folder / CHECKSUMS_FILE).exists() else _unreadable(folder)
    except OSError as error:
        raise LinernotesError(f"Cannot read the model in {folder}: {error.strerror}") from error
    if fault:
        raise DamagedModel(folder, fault)


def _changed(folder: Path) -> str | None:
    recorded, found = (folder / CHECKSUMS_FILE).read_bytes().decode("ascii", "replace"), checksums_of(folder)
    for line in found.splitlines(keepends=True):
        if line not in recorded:
            return f"{line.split()[1]} does not match {CHECKSUMS_FILE}"
    return None if recorded == found else f"a file that {CHECKSUMS_FILE} lists is missing"


def _unreadable(folder: Path) -> str | None:
    """Which of the model's files is missing or unreadable, as far as can be told without checksums."""
    for part in parts_of(folder):
        try:
            if part.suffix == ".json":
                json.loads(part.read_bytes())
            elif part.name == WEIGHTS_FILE:
                with safe_open(part, "numpy"):
                    pass
        except (ValueError, RecursionError, SafetensorError):
            return f"{part.name} cannot be read"
    if not (folder / RECIPE_FILE).exists():
        return f"{RECIPE_FILE} is missing"
    recipe = json.loads((folder / RECIPE_FILE).read_bytes())
    if not isinstance(recipe, dict) or not isinstance(recipe.get("modalities"), list):
        return f"{RECIPE_FILE} cannot be read"
    is_network = "profile" not in recipe["modalities"]
    return f"{WEIGHTS_FILE} is missing" if is_network and not (folder / WEIGHTS_FILE).exists() else None
