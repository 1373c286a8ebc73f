"""Corrections of matches, in CSV: `track_id`, and `same_as`, which is empty for "it has no match"."""

from collections.abc import Iterator
from pathlib import Path

from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.tables import open_columns
from linernotes.pipelines.sources.files.text_files import BadValue, at_line

_COLUMNS = ("track_id", "same_as")


def read_aliases(path: Path) -> Iterator[tuple[int, str, str | None]]:
    """Yields each row's line number, its track, and the track that it is the same as."""
    for line, row in open_columns(path, dict.fromkeys(_COLUMNS, ()), _COLUMNS).rows(["same_as"]):
        with at_line(path, line):
            track_id, same_as = (values.identifier(row.get(name), name) for name in _COLUMNS)
            if track_id is None or track_id == same_as:
                raise BadValue("`track_id` is empty, or the same as `same_as`")
        yield line, track_id, same_as
