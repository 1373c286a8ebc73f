"""Delta's checkpoints. Each sums up the commits before it, and can be made again while those are kept.

If another writer has cleaned up the early commits, the checkpoint at `Layout.first_version` stands for them.
"""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.warehouse.checksums import Record, checkpoint_name
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.storage import write_whole


def write_checkpoint(layout: Layout, name: str) -> None:
    delta = layout.open_table(name)
    delta.create_checkpoint()
    layout.note_version(name)
    layout.checksums(name).note_checkpoint(delta.version())


def remove_checkpoints(layout: Layout, name: str) -> None:
    """Removes those that can be made again."""
    log, first = layout.log(name), layout.first_version(name)
    (log / "_last_checkpoint").unlink(missing_ok=True)
    for version in [int(each.name[:20]) for each in log.glob("*.checkpoint.parquet")]:
        if not first or version != first:
            (layout.table(name) / checkpoint_name(version)).unlink()
            layout.checksums(name).note_checkpoint(version)


def edit_first_checkpoint(layout: Layout, name: str, edit: Callable[[dict[str, Any]], object]) -> None:
    """Lets `edit` change each action of the checkpoint that stands for cleaned-up commits, if any."""
    if not (first := layout.first_version(name)):
        return
    file, checksums = layout.table(name) / checkpoint_name(first), layout.checksums(name)
    stored, edited = pq.read_table(pa.BufferReader(file.read_bytes())), pa.BufferOutputStream()
    actions = stored.to_pylist()
    for action in actions:
        edit(action)
    pq.write_table(pa.Table.from_pylist(actions, stored.schema), edited)
    if record := checksums.record(first):  # after a kill, no checksum is better than an outdated one
        checksums.write(first, {pair for pair in record if pair[1] != checkpoint_name(first)})
    write_whole(file, edited.getvalue().to_pybytes())
    checksums.note_checkpoint(first)


def are_checkpoints_sound(layout: Layout, name: str, recorded: Record) -> bool:
    """Whether each checkpoint that can be made again matches its checksum, and the table opens."""
    from deltalake.exceptions import DeltaError

    first = layout.first_version(name)
    for file in layout.log(name).glob("*.checkpoint.parquet"):
        checkpoint = f"_delta_log/{file.name}"
        is_replaceable = not first or checkpoint != checkpoint_name(first)
        if is_replaceable and (layout.checksums(name).of_file(checkpoint), checkpoint) not in recorded:
            return False
    try:
        layout.data_files(name)
    except (DeltaError, OSError):
        return False
    return True
