"""Feast, with its DuckDB offline store and its SQLite online one. Each line of input is a read to time."""

import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from feast import Entity, FeatureStore, FeatureView, Field, FileSource, RepoConfig, ValueType
from feast.data_format import ParquetFormat
from feast.types import Array, Float32, Float64, String

folder = Path(sys.argv[1])
store = FeatureStore(
    config=RepoConfig(
        project="music",
        provider="local",
        registry=str(folder / "registry.db"),
        offline_store={"type": "duckdb"},
        online_store={"type": "sqlite", "path": str(folder / "online.db")},
        entity_key_serialization_version=3,
    )
)
entity = Entity(name="item", join_keys=["track_id"], value_type=ValueType.STRING)
VECTOR = Array(Float32)
FIELDS = {
    "vectors": {"embedding": VECTOR},
    "values": {"plays": Float64},
    "track": dict.fromkeys(("title", "artist", "album"), String)
    | {"tags": Array(String), "embedding": VECTOR, "tag_probabilities": VECTOR},
    "playlist": {"title": String, "description": String, "track_ids": Array(String), "audio": VECTOR},
}
views = [
    FeatureView(
        name=name,
        entities=[entity],
        schema=[Field(name=field, dtype=kind) for field, kind in fields.items()],
        source=FileSource(
            path=str(folder / f"{name}.parquet"), timestamp_field="observed_at", file_format=ParquetFormat()
        ),
    )
    for name, fields in FIELDS.items()
    if (folder / f"{name}.parquet").exists()
]
store.apply([entity, *views])
for name in {"track", "playlist"} & {view.name for view in views}:
    store.materialize(datetime(2000, 1, 1, tzinfo=UTC), datetime.now(UTC), [name])

for line in sys.stdin:
    name = line.strip()
    asked, features = pd.read_parquet(folder / "asked.parquet"), [f"{name}:{field}" for field in FIELDS[name]]
    started = time.perf_counter()
    if "event_timestamp" in asked:
        found = store.get_historical_features(asked, features).to_arrow()
        taken = time.perf_counter() - started
        pq.write_table(found, folder / "found.parquet")
    else:
        for key in asked["track_id"].tolist():
            online = store.get_online_features(features, [{"track_id": key}])
        taken = (time.perf_counter() - started) / len(asked)
        assert online.to_dict()["title"][0]
    print(f"\nseconds {taken}", flush=True)
