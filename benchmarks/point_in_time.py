"""Bulk reads of made-up features beside Feast, and a search of a million vectors beside NumPy.

    python -m benchmarks.point_in_time NEW_FOLDER

Both stores get the same ids with a time for each, join the same single feature, and must agree.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.catalogues import lists_of
from benchmarks.measuring import ROUNDS, Peer, print_machine, print_ratio, seconds
from linernotes import FeatureStore
from linernotes.home import Home
from linernotes.settings.encoders import AudioOptions
from linernotes.settings.file import Settings
from linernotes.warehouse.schema import Table
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TRACK_VALUES

TRACKS, ASKED, DATES, PER_PART = 1_000_000, 100_000, 5, 100_000
ENCODER, START, DAY = "imported:made-up", 1_600_000_000 * 10**6, 86_400 * 10**6
random = np.random.default_rng(0)


def ids_of(numbers: np.ndarray) -> pa.Array:
    return pa.array([f"t{number}" for number in numbers.tolist()])


def times_of(days: np.ndarray) -> pa.Array:
    return pa.array(START + (days * DAY).astype(np.int64), pa.timestamp("us", "UTC"))


def vectors() -> Iterator[pa.Table]:
    for numbers in np.arange(TRACKS).reshape(-1, PER_PART):
        embedding = lists_of(random.standard_normal((PER_PART, 256), np.float32))
        yield pa.table(
            {"track_id": ids_of(numbers), "observed_at": times_of(numbers * 0), "embedding": embedding}
        )


def values() -> Iterator[pa.Table]:
    """Each track has one from the start, since Feast drops a row that has none."""
    ids = ids_of(np.arange(TRACKS))
    for nth in range(DATES):
        days = (nth + random.random(TRACKS)) * bool(nth)
        yield pa.table({"track_id": ids, "observed_at": times_of(days), "plays": random.random(TRACKS)})


def store_both(folder: Path, name: str, parts: Iterator[pa.Table], table: Table, same: dict) -> FeatureStore:
    home, file = Home(folder / name, Settings(audio=AudioOptions(encoder=ENCODER))), None
    for part in parts:
        # As plain as our own files, so that neither side wins by its encoding.
        file = file or pq.ParquetWriter(
            folder / f"{name}.parquet", part.schema, use_dictionary=False, compression="none"
        )
        file.write(part)
        constant = {
            key: pa.repeat(pa.scalar(value, table.schema.field(key).type), len(part))
            for key, value in same.items()
        }
        own = dict(zip(part.column_names, part.columns, strict=True))
        home.store.append(table, pa.table(own | constant | {"value": part[2]}))
    file.close()
    store = FeatureStore(home.path)
    print(f"Indexing the {name} took {seconds(lambda: store.track_features(['t0'])):.1f} s", flush=True)
    return store


def compare(folder: Path, name: str, store: FeatureStore, feast: Peer) -> None:
    theirs, ours = [], []
    for _ in range(ROUNDS + 1):
        ids = sorted(ids_of(random.choice(TRACKS, ASKED, replace=False)).to_pylist(), key=hash)
        times = times_of(1 + DATES * random.random(ASKED))
        pq.write_table(pa.table({"track_id": ids, "event_timestamp": times}), folder / "asked.parquet")
        theirs.append(feast.seconds(name))
        ours.append(seconds(lambda ids=ids, times=times: store.track_features(ids, as_of=times)))
    found, expected = (
        store.track_features(ids, as_of=times).sort_by("track_id"),
        pq.read_table(folder / "found.parquet").sort_by("track_id"),
    )
    if name == "values":
        assert found["values"].combine_chunks().items.equals(expected["plays"].combine_chunks())
    else:
        assert (
            found["embedding"]
            .combine_chunks()
            .flatten()
            .equals(expected["embedding"].combine_chunks().flatten())
        )
    print_ratio(f"{name}, with equal results: Feast / ours", theirs[1:], ours[1:])


def main(folder: Path) -> None:
    print_machine()
    folder.mkdir(parents=True)
    recipe = {"encoder": ENCODER, "encoder_version": ENCODER, "dimensions": 256, "tag_probabilities": None}
    stores = {
        "vectors": store_both(folder, "vectors", vectors(), AUDIO_EMBEDDINGS, recipe),
        "values": store_both(folder, "values", values(), TRACK_VALUES, {"name": "plays", "provider": "file"}),
    }
    feast = Peer("feast", [["feast[duckdb]"]], folder)
    for name, store in stores.items():
        compare(folder, name, store, feast)
    matrix, ours, bare = random.random((TRACKS, 256), np.float32), [], []
    for row in range(10):
        ours.append(seconds(lambda row=row: stores["vectors"].similar_tracks(f"t{row}")))
        bare.append(seconds(lambda row=row: matrix @ matrix[row]))
    print_ratio("similar_tracks / a NumPy product", ours[1:], bare[1:])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
