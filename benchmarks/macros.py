"""How `similar_playlists` grows with the catalogue, and `playlists_as_of` with a year of history.

python -m benchmarks.macros NEW_FOLDER [SCALE]

The queries and proportions are those of `growth` and `year`, but the made-up tables are written directly.
`similar_playlists` runs on SCALE (0.15) and ten times SCALE of the paper's size, with the memory limit scaled
alike. Starting a process is not timed, so the ratio is stricter than that of `growth`.
"""

import sys
import time
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.catalogues import PLAYLISTS, TRACKS, TRACKS_EACH, add_vectors
from benchmarks.measuring import print_machine, print_ratio, seconds
from benchmarks.year import CHANGED_PLAYLISTS, DAYS, QUERIES
from linernotes.home import Home
from linernotes.warehouse import tables
from linernotes.warehouse.schema import Table
from linernotes.warehouse.storage import Storage

_TRACKS = """SELECT 't' || n AS track_id, 'Song ' || n AS title, 'Artist ' || n // 9 AS artist,
    [artist] AS artists, 'Album ' || n // 3 AS album, lower(artist) AS artist_key,
    lower(artist || ' :: ' || album) AS album_key, lower(artist || ' :: ' || title) AS song_key,
    album_key AS release_key FROM range({}) AS numbers(n)"""
_TAGS = """SELECT 'track' AS scope, 't' || n AS subject, 'tag' AS kind, 'file' AS provider,
    unnest(['genre' || n // 3 % 15, 'style' || n // 3 % 400]) AS tag FROM range({}) AS numbers(n)"""
_SNAPSHOTS = """SELECT 'files' AS source, 'p' || playlist AS playlist_id, 'Mix ' || playlist AS title,
    to_timestamp(day * 86400) AS observed_at, day::VARCHAR AS content_hash,
    list_transform(tracks, lambda n: 't' || n) AS track_ids FROM editions"""


def append(home: Home, table: Table, rows: duckdb.DuckDBPyRelation) -> None:
    given = rows.to_arrow_table()
    for field in table.schema:
        if field.name not in given.column_names:
            given = given.append_column(field.name, pa.nulls(given.num_rows, field.type))
    home.store.append(table, given)


def with_playlists(folder: Path, scale: float, days: int = 0) -> Home:
    """Each day, some playlists swap four of their tracks."""
    home, random, count = Home(folder), np.random.default_rng(0), round(scale * PLAYLISTS)
    held = np.resize(random.permutation(round(scale * TRACKS)), count * TRACKS_EACH)
    held = random.permutation(held).reshape(count, TRACKS_EACH)
    editions = [(number, 0, held[number].copy()) for number in range(count)]
    for day in range(1, days + 1):
        for number in random.choice(count, CHANGED_PLAYLISTS, replace=False):
            held[number] = np.append(held[number, 4:], random.integers(round(scale * TRACKS), size=4))
            editions.append((number, day, held[number].copy()))
    with duckdb.connect() as db:
        db.register(
            "editions", pa.table(list(map(list, zip(*editions, strict=True))), ["playlist", "day", "tracks"])
        )
        append(home, tables.PLAYLIST_SNAPSHOTS, db.sql(_SNAPSHOTS))
    return home


def with_tracks(folder: Path, scale: float) -> Home:
    home, count = with_playlists(folder, scale), round(scale * TRACKS)
    append(home, tables.TRACKS, duckdb.sql(_TRACKS.format(count)))
    append(home, tables.TAGS, duckdb.sql(_TAGS.format(count)))
    add_vectors(home, range(count))
    return home


def compare(label: str, query: str, homes: tuple[Home, Home], storage: Storage, rounds: int) -> None:
    def ask(home: Home) -> tuple[float, float]:
        with storage.connect(home.store.publish()) as db:
            started = time.process_time()
            return seconds(lambda: db.execute(query).fetchall()), time.process_time() - started

    ask(homes[1])
    times = np.array([[ask(home) for home in homes] for _ in range(rounds)])
    for at, unit in enumerate(("s", "s of CPU")):
        print_ratio(label, times[:, 0, at], times[:, 1, at], unit)


def main(folder: Path, scale: float) -> None:
    print_machine()
    year = with_playlists(folder / "after", 1, DAYS), with_playlists(folder / "before", 1)
    compare("playlists_as_of: after a year / before", QUERIES["as of"], year, Storage(), 11)
    sizes = with_tracks(folder / "large", 10 * scale), with_tracks(folder / "small", scale)
    storage = Storage(memory_gb=max(0.4, scale * Storage().memory_gb))
    compare("similar_playlists: ten times the size", QUERIES["similar playlists"], sizes, storage, 3)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 0.15)
