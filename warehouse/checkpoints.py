"""Delta's checkpoints. Each only sums up the commits before it, which are kept, so any can be made again."""

from linernotes.warehouse.checksums import Record
from linernotes.warehouse.layout import Layout


def write_checkpoint(layout: Layout, name: str) -> None:
    delta = layout.open_table(name)
    delta.create_checkpoint()
    layout.note_version(name)
    layout.checksums(name).note_checkpoint(delta.version())


def remove_checkpoints(layout: Layout, name: str) -> None:
    log, checksums = layout.commit_file(name, 0).parent, layout.checksums(name)
    (log / "_last_checkpoint").unlink(missing_ok=True)
    for file in [log / each.name for each in log.glob("*.checkpoint.parquet")]:
        file.unlink()
        if record := checksums.record(version := int(file.name[:20])):
            checksums.write(version, {pair for pair in record if not pair[1].endswith(file.name)})


def are_checkpoints_sound(layout: Layout, name: str, recorded: Record) -> bool:
    """Whether each checkpoint matches its recorded checksum, and the table opens from them."""
    from deltalake.exceptions import DeltaError

    for file in layout.commit_file(name, 0).parent.glob("*.checkpoint.parquet"):
        checkpoint = f"_delta_log/{file.name}"
        if (layout.checksums(name).of_file(checkpoint), checkpoint) not in recorded:
            return False
    try:
        layout.data_files(name)
    except (DeltaError, OSError):
        return False
    return True
