"""Makes a Feast repository in a folder, and fills its SQLite online store from `tracks.parquet` there."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from feast import Entity, FeatureStore, FeatureView, Field, FileSource, ValueType
from feast.types import Array, Bool, Float32, Float64, Int64, Map, String, UnixTimestamp


def feast_type(kind: pa.DataType) -> object:
    if pa.types.is_map(kind) or pa.types.is_struct(kind):
        return Map
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind) or pa.types.is_large_list(kind):
        return Array(feast_type(kind.value_type))
    if pa.types.is_timestamp(kind):
        return UnixTimestamp
    if pa.types.is_integer(kind):
        return Int64
    return {pa.float32(): Float32, pa.float64(): Float64, pa.bool_(): Bool}.get(kind, String)


folder = Path(sys.argv[1])
(folder / "feature_store.yaml").write_text("""project: music
provider: local
registry: registry.db
online_store: {type: sqlite, path: online.db}
entity_key_serialization_version: 3
""")
rows = pq.read_table(folder / "tracks.parquet")
track = Entity(name="track", join_keys=["track_id"], value_type=ValueType.STRING)
source = FileSource(path=str(folder / "tracks.parquet"), timestamp_field="event_time")
schema = [Field(name=each.name, dtype=feast_type(each.type)) for each in rows.schema]
store = FeatureStore(str(folder))
store.apply([track, FeatureView(name="tracks", entities=[track], schema=schema, source=source)])
store.write_to_online_store(
    "tracks", rows.to_pandas(maps_as_pydicts="lossy").assign(event_time=datetime.now(UTC))
)
