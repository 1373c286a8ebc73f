"""Paths as users type them."""

import os
import re
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote_to_bytes

PART = re.compile(r"#t=(\d+(?:\.\d+)?)(?:,(\d+(?:\.\d+)?))?$")
"""Ends the address of a part of a file, as a W3C media fragment: `set.mp3#t=32,64`, in seconds."""


def user_path(path: Path | str) -> Path:
    """Expands `~`, but leaves a name such as `~draft` alone, for which `Path.expanduser` raises."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text))


def as_on_disk(path: Path) -> Path:
    """The path in the Unicode form that exists. macOS stores "é" as two characters, and others as one."""
    if str(path).isascii() or os.path.lexists(path) or path == path.parent:
        return path
    found = Path(path.anchor)
    for name in path.parts[bool(path.anchor) :]:
        forms = (found / each for each in (name, normalize("NFC", name), normalize("NFD", name)))
        found = next(filter(os.path.lexists, forms), found / name)
    return found if os.path.lexists(found) else path


def path_as_text(path: Path) -> str:
    """A path as text for a table. One that is not printable UTF-8 becomes a URI."""
    return str(path) if str(path).isprintable() else path.as_uri()


def path_from_text(text: str) -> Path:
    is_uri, text = text.startswith("file://"), PART.sub("", text)
    return as_on_disk(Path(os.fsdecode(unquote_to_bytes(text.removeprefix("file://"))) if is_uri else text))
