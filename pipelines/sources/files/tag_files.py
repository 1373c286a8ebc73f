"""Tags in a table: a row per tag, on an artist, an album or a track."""

import logging
from collections.abc import Iterator
from pathlib import Path

from linernotes.features.text.names import name_key
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.tables import HEADERS, Header, Row, names_of, open_table
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.pipelines.sources.records import Tag

log = logging.getLogger("linernotes")


def _recognise(cells: list[str], _first_row: list[str]) -> Header | None:
    header = names_of(cells, HEADERS["tags"])
    return header if "tag" in header and {"artist", "track_id"} & set(header) else None


def read_tags(path: Path) -> Iterator[Tag]:
    table = open_table(path, _recognise, "the columns tag, and artist or track_id")
    table.warn_of_unread_columns()
    placeholders: set[str] = set()
    # An empty title would put the tag on all of the artist's tracks, so "NULL" stays a title.
    for line, row in table.rows(("kind", "track_id", "observed_at")):
        placeholders |= values.NO_VALUE & {row.get("track_title"), row.get("album")}
        with at_line(path, line):
            tag = values.text(row.get("tag"), "tag")
            if tag is None:
                raise BadValue("`tag` is empty")
            scope, subject = _subject(row)
            kind = (values.text(row.get("kind"), "kind") or "tag").lower()
            observed_at = values.moment(row.get("observed_at"), "observed_at")
        if tag not in values.NO_VALUE:
            yield Tag(scope, subject, tag, kind, observed_at=observed_at)
    if placeholders:
        log.warning(
            "%s: %s is read as a track's or an album's title. If there is none, leave the cell empty",
            path,
            ", ".join(sorted(placeholders)),
        )


def _subject(row: Row) -> tuple[str, str]:
    """The scope and subject of a row's tag: the narrowest of track, song, album and artist that it names."""
    artist = row.get("artist")
    candidates = {
        "track": values.identifier(row.get("track_id"), "track_id"),
        "song": name_key(artist, row.get("track_title")),
        "album": name_key(artist, row.get("album")),
        "artist": name_key(artist),
    }
    for scope, subject in candidates.items():
        if subject:
            return scope, subject
    raise BadValue("the row has neither an `artist` nor a `track_id`")
