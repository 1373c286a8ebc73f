"""Discogs' monthly dumps. Each is read once, in constant memory, into a Parquet index."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.records import Album
from linernotes.pipelines.sources.services.discogs_names import Sought, credited_keys
from linernotes.runtime.atomic import is_abandoned, replacing
from linernotes.runtime.digest import digest
from linernotes.runtime.progress import progress

_KEYS_VERSION = 2  # raise it when `credited_keys` changes, so that dumps are indexed again
_ROWS_PER_GROUP = 20_000
_INDEX = pa.schema(
    {
        "key": pa.string(),
        "artist": pa.string(),
        "genres": pa.list_(pa.string()),
        "styles": pa.list_(pa.string()),
        "country": pa.string(),
        "year": pa.int32(),
        "master": pa.string(),
    }
)


def fingerprint(dump: Path) -> str:
    try:
        stat = dump.stat()
    except OSError as error:
        raise LinernotesError(f"Cannot read the Discogs dump {dump}: {error.strerror}") from error
    return digest(dump.name, stat.st_size, stat.st_mtime_ns, _KEYS_VERSION)


def find_albums(dumps: Sequence[Path], index_folder: Path, albums: Sequence[Sought]) -> list[Album | None]:
    """Finds each album's release or master in the dumps, chosen as from the API. A master has no country."""
    index_folder.mkdir(exist_ok=True)
    indexes = {index_folder / f"{fingerprint(dump)}.parquet": dump for dump in dumps}
    for file in set(index_folder.iterdir()) - set(indexes):  # the user may keep the dumps themselves here
        if re.fullmatch(r"[0-9a-f]{16}\.parquet", file.name) or is_abandoned(file):
            file.unlink()
    for index, dump in indexes.items():
        if not index.exists():
            _write_index(dump, index)
    releases = defaultdict(list)
    with duckdb.connect() as db:
        db.register("wanted", pa.table({"key": pa.array([album.key for album in albums], pa.string())}))
        query = "FROM read_parquet(?, hive_partitioning = false) SEMI JOIN wanted USING (key)"
        found = db.execute(f"SELECT DISTINCT * {query}", [list(map(str, indexes))]).fetchall()
        for key, artist, genres, styles, country, year, master in found:
            releases[key].append(Album(artist, tuple(genres), tuple(styles), country, year, master))
    return [album.best_of(releases[album.key]) for album in albums]


def _write_index(dump: Path, index: Path) -> None:
    rows = (row for record in _records(dump) for row in _index_rows(record))
    with replacing(index) as scratch, pq.ParquetWriter(scratch, _INDEX, compression="zstd") as writer:
        while batch := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(batch, _INDEX))


def _records(dump: Path) -> Iterator[ElementTree.Element]:
    opener = gzip.open if dump.suffix.lower() == ".gz" else open
    try:
        with opener(dump, "rb") as file, progress(f"Indexing {dump.name}", None, "records") as bar:
            events = ElementTree.iterparse(file, ("start", "end"))
            _, root = next(events)
            if root.tag not in ("masters", "releases"):
                raise LinernotesError(f"{dump} is not a Discogs masters or releases dump")
            for event, element in events:
                if event == "end" and element.tag == root.tag[:-1]:
                    yield element
                    root.clear()
                    bar.update()
    except (ElementTree.ParseError, OSError, EOFError, zlib.error) as error:
        raise LinernotesError(f"The Discogs dump {dump} is damaged or cut short: {error}") from error


def _index_rows(record: ElementTree.Element) -> Iterator[dict[str, Any]]:
    title = record.findtext("title") or ""
    album = {
        "genres": [genre.text for genre in record.iterfind("genres/genre") if genre.text],
        "styles": [style.text for style in record.iterfind("styles/style") if style.text],
        "country": record.findtext("country") or None,
        "year": Album.year_in(record.findtext("year") or record.findtext("released")),
        "master": record.get("id") if record.tag == "master" else record.findtext("master_id") or None,
    }
    artists = [(each.findtext("name"), each.findtext("anv")) for each in record.iterfind("artists/artist")]
    credits = [name for spellings in artists for name in spellings if name]
    # Duos are often two artists here, and one on the streaming services.
    joined = " & ".join(filter(None, (name or variant for name, variant in artists)))
    for credit in dict.fromkeys([*credits, joined]):
        for key in credited_keys(credit, title):
            yield album | {"key": key, "artist": credit}
