"""What became of the files of feeds."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import GoesWith, Text
from linernotes.warehouse.schema import Table

_OWN = {
    "path": ("VARCHAR", "The file's absolute path or s3:// address, or `query` for a query's result."),
    "file.observed_at": (
        "TIMESTAMP",
        "Its latest `snapshot_date`, else its path's date, else its time of writing.",
    ),
    "file.status": (
        "VARCHAR",
        "`ok`; `bad`; `blocked` if too much would have been lost; `removed` once such a file is gone.",
    ),
    "checksum": ("VARCHAR", "The SHA-256 of the file's bytes."),
}

FEED_FILES = Table(
    "feed_files",
    "A row each time a feed's file was new or changed; the latest holds.",
    key=("source", "path", "stored_at"),
    columns=columns("source path file.observed_at file.status detail fingerprint checksum stored_at", _OWN),
    on_delete=(GoesWith("source", "source"),),
    text=Text(quoted="path detail"),
)
