"""dlt loads a file into DuckDB with its own readers. It checks no value, and matches no track."""

import os
import sys
from pathlib import Path

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
os.environ["DLT_DATA_DIR"] = sys.argv[2]

import dlt
from dlt.sources.filesystem import filesystem, read_csv, read_jsonl, read_parquet

file, folder = map(Path, sys.argv[1:])
folder.mkdir(exist_ok=True)
reader = {".csv": read_csv, ".jsonl": read_jsonl, ".parquet": read_parquet}[file.suffix]
pipeline = dlt.pipeline("playlists", destination=dlt.destinations.duckdb(str(folder / "loaded.duckdb")))
pipeline.run(filesystem(str(file.parent), file_glob=file.name) | reader(), table_name="playlists")
