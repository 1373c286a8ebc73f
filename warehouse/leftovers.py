"""Clears what can go without loss: the indexes, and the scratch files that killed commands left."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.runtime.atomic import is_abandoned
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.store import Store

_INDEX = re.compile(r"(tracks|playlists)-[0-9a-f]{16}")


@contextmanager
def writing_outside(layout: Layout, target: Path) -> Iterator[None]:
    """Notes the target's folder in the home, so that what a kill leaves there can be found."""
    if not layout.is_writable:
        yield
        return
    note = layout.root / "locks" / f".export.{os.getpid()}-{uuid4().hex[:8]}.partial"
    note.write_bytes(os.fsencode(target.resolve()))
    try:
        yield
    finally:
        note.unlink(missing_ok=True)


def remove_indexes(store: Store) -> None:
    """Deletes our indexes, and nothing else in their folder. The next read builds them again."""
    folder = store.layout.root / "indexes"
    with store.lock("indexes"):
        with suppress(OSError, pa.ArrowException):
            if b"state" in (pq.read_schema(search := folder / "search/playlists.parquet").metadata or ()):
                search.unlink()
        for index in [each for each in folder.glob("*/") if _INDEX.fullmatch(each.name)]:
            shutil.rmtree(index)


def clear_leftovers(layout: Layout) -> int:
    """Deletes the scratch files that killed processes left, and returns how many."""
    notes = [note for note in layout.root.glob("locks/.export.*") if is_abandoned(note)]
    targets = [Path(os.fsdecode(note.read_bytes())) for note in notes]
    outside = [
        file
        for target in targets
        for file in target.parent.glob(".*.partial*")
        if file.name.startswith(f".{target.name}.")
    ]
    left = [file for file in {*outside, *layout.root.rglob(".*.partial*")} - set(notes) if is_abandoned(file)]
    for file in (*left, *notes):
        if file.is_dir():
            shutil.rmtree(file)
        else:
            file.unlink(missing_ok=True)
    return len(left)
