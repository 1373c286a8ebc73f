"""Feast with its DuckDB offline store: reads the vectors of the ids in a file, as of now."""

import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from feast import Entity, FeatureStore, FeatureView, Field, FileSource, RepoConfig, ValueType
from feast.data_format import ParquetFormat
from feast.types import Array, Float32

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
track = Entity(name="track", join_keys=["track_id"], value_type=ValueType.STRING)
source = FileSource(
    path=str(folder / "vectors.parquet"), timestamp_field="observed_at", file_format=ParquetFormat()
)
schema = [Field(name="embedding", dtype=Array(Float32))]
store.apply([track, FeatureView(name="audio", entities=[track], schema=schema, source=source, online=False)])

for line in sys.stdin:
    asked = pd.DataFrame(
        {"track_id": Path(line.strip()).read_text().split(), "event_timestamp": datetime.now(UTC)}
    )
    started = time.perf_counter()
    found = store.get_historical_features(asked, ["audio:embedding"]).to_arrow()
    taken = time.perf_counter() - started
    assert found.num_rows - found["embedding"].null_count == len(asked)
    print(f"\nseconds {taken}", flush=True)
