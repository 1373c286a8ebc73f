"""Files that readers see whole or not at all."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a scratch path that takes the target's place if the block succeeds."""
    scratch = target.with_name(f".{target.name}.{os.getpid()}-{uuid.uuid4().hex[:8]}.partial")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(target: Path, text: str) -> None:
    with replacing(target) as scratch:
        scratch.write_bytes(text.encode())  # as text, Windows would change the line ends under a checksum


def is_abandoned(scratch: Path) -> bool:
    """Whether this is a scratch file of `replacing` whose writer is dead."""
    import psutil

    found = re.fullmatch(r"\..+\.(\d{1,9})-[0-9a-f]{8}\.partial(?:\.wal)?", scratch.name, re.DOTALL)
    return found is not None and not psutil.pid_exists(int(found[1]))
