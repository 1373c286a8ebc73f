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
# A line of JSON is a whole playlist, so the default of 1,000 at a time would take gigabytes.
reader = {".csv": read_csv(), ".jsonl": read_jsonl(chunksize=20), ".parquet": read_parquet()}[file.suffix]
pipeline = dlt.pipeline("playlists", destination=dlt.destinations.duckdb(str(folder / "loaded.duckdb")))
rows = filesystem(str(file.parent), file_glob=file.name) | reader
pipeline.run(rows, table_name="playlists", loader_file_format="parquet")  # quicker than its default, INSERTs
