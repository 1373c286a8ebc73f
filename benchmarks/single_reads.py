"""One track, one playlist and one short list's caption, in made-up catalogues of 46,000 and 460,000 tracks.

    python -m benchmarks.single_reads NEW_FOLDER

Feast's online store holds only the rows that are asked for, with a playlist's vectors already gathered.
"""

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.catalogues import add_vectors, track
from benchmarks.measuring import ROUNDS, Peer, print_machine, print_ratio, seconds
from linernotes import Captioner, FeatureStore
from linernotes.home import Home
from linernotes.warehouse.tables import PLAYLIST_SNAPSHOTS, TAGS, TRACKS

SMALL, ASKED = 46_000, 300
# What importing benchmarks/catalogues.py stores, without the minutes that it takes.
ROWS = {
    TRACKS: """SELECT 't' || n AS track_id, 'Song ' || n AS title, 'Artist ' || n // 9 AS artist,
        [artist] AS artists, 'Album ' || n // 3 AS album, lower(artist) AS artist_key,
        lower(artist || ' :: ' || album) AS album_key, lower(artist || ' :: ' || title) AS song_key,
        album_key AS release_key FROM range($1) AS numbers(n)""",
    TAGS: """SELECT 'track' AS scope, subject, 'tag' AS kind, tag, 'file' AS provider, [tag] AS words FROM (
        SELECT 't' || n AS subject, unnest(['genre' || n // 3 % 15, 'style' || n // 3 % 400]) AS tag
        FROM range($1) AS numbers(n))""",
    PLAYLIST_SNAPSHOTS: """SELECT 'files' AS source, 'p' || n AS playlist_id, now() AS observed_at,
        'Mix' AS title, 'Good songs' AS description, playlist_id AS content_hash,
        ['t' || hash(n, place) % $1::UBIGINT FOR place IN range(48)] AS track_ids
        FROM range($1 // 40) AS numbers(n)""",
}


def catalogue(folder: Path, size: int) -> Path:
    home = Home(folder / str(size))
    for table, query in ROWS.items():
        rows = duckdb.sql(query, params=[size]).to_arrow_table()
        for name in set(table.schema.names) - set(rows.column_names):
            rows = rows.append_column(name, pa.nulls(len(rows), table.schema.field(name).type))
        home.store.append(table, rows)
    add_vectors(home, range(size))
    return home.path


def each(read: Callable[[list[str]], object], ids: list[str]) -> float:
    return 1000 * seconds(lambda: [read([key]) for key in ids]) / len(ids)


def main(folder: Path) -> None:
    print_machine()
    folder.mkdir(parents=True)
    homes = [catalogue(folder, size) for size in (SMALL, 10 * SMALL)]
    stores, random = [FeatureStore(home) for home in homes], np.random.default_rng(0)
    asked = {
        name: [f"{name[0]}{number}" for number in random.choice(count, ASKED, replace=False)]
        for name, count in (("track", SMALL), ("playlist", SMALL // 40))
    }
    then = pa.repeat(datetime(2020, 1, 1, tzinfo=UTC), ASKED)
    tracks = stores[0].track_features(asked["track"]).drop_columns("values")
    pq.write_table(tracks.append_column("observed_at", then), folder / "track.parquet")
    rows = stores[0].playlist_features(asked["playlist"])
    audio = pa.array([row.values.flatten().to_numpy() for row in rows["audio"]])
    gathered = {name: rows[name] for name in ("title", "description", "track_ids")}
    pq.write_table(
        pa.table(gathered | {"track_id": asked["playlist"], "audio": audio, "observed_at": then}),
        folder / "playlist.parquet",
    )
    feast = Peer("feast", [["feast[duckdb]"]], folder)
    for name, ids in asked.items():
        pq.write_table(pa.table({"track_id": ids}), folder / "asked.parquet")
        reads = [getattr(store, f"{name}_features") for store in stores]
        rounds = [
            (1000 * feast.seconds(name), *(each(read, ids) for read in reads)) for _ in range(2 * ROUNDS)
        ]
        theirs, small, large = zip(*rounds[1:], strict=True)
        print_ratio(f"One {name}: Feast / ours", theirs, small, "ms")
        print_ratio(f"One {name}: ten times the catalogue", large, small, "ms")
    captioners = [Captioner(home) for home in homes]
    listed = [track(int(number)) for number in random.choice(SMALL, 15)]
    rounds = [[seconds(lambda one=one: one.caption(listed)) for one in captioners] for _ in range(2 * ROUNDS)]
    small, large = zip(*rounds[1:], strict=True)
    print_ratio("A caption of 15 tracks: ten times the catalogue", large, small)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
