"""Format 2 adds checksums to each table. The data files stay as they are."""

from linernotes.warehouse.layout import Layout


def migrate(layout: Layout) -> None:
    for name, version in layout.versions().items():
        layout.checksums(name).catch_up(version)
