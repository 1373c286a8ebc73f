"""Outside files, pinned by checksum and kept in the user's cache folder."""

import hashlib
import os
from pathlib import Path
from typing import Any

import platformdirs

from linernotes.errors import LinernotesError

# A stored vector's version names these models, so their weights may never change.
PINNED_REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}


def cache_folder() -> Path:
    folder = Path(os.environ.get("LINERNOTES_CACHE") or platformdirs.user_cache_dir("linernotes"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_checked(path: Path, sha256: str, what: str) -> bytes:
    """Reads a file's bytes, and refuses them unless they have this SHA-256."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise LinernotesError(f"Cannot read {what} at {path}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise LinernotesError(f"{path} is not {what}: its SHA-256 should be {sha256}")
    return content


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """Loads a transformers model, tokeniser or configuration: from a folder, the cache, or else the hub."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return loader.from_pretrained(name, revision=PINNED_REVISIONS.get(name, "main"), **options)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise LinernotesError(f"Cannot load the pretrained model {name!r}: {cause}") from error
