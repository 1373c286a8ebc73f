"""Paths as users type them."""

import os
from pathlib import Path


def user_path(path: Path | str) -> Path:
    """With `~` expanded. `Path.expanduser` raises for a name such as `~draft`, which this leaves alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
