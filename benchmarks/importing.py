"""Importing a generated catalogue from JSON Lines, CSV and Parquet, beside dlt's load of it into DuckDB.

    python -m benchmarks.importing NEW_FOLDER SCALE [CHECKOUT ...]

Each checkout, such as the last release's, imports the same files. The times are CPU seconds of the whole
command, so a busy machine matters less.
"""

import sys
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.catalogues import write_playlists
from benchmarks.csv_memory import write_csv
from benchmarks.measuring import LINERNOTES, cost, peer_programs, print_machine


def main(folder: Path, scale: float, checkouts: list[Path]) -> None:
    print_machine()
    if missing := [each for each in checkouts if not (each / "src" / "linernotes").is_dir()]:
        sys.exit(f"{missing[0]} is not a checkout of Linernotes")  # or ours would be timed in its place
    folder.mkdir(parents=True)
    dlt = peer_programs("dlt", [["dlt[duckdb,parquet,filesystem]", "pandas"]]) / "python"
    files = [write_playlists(folder / "playlists.jsonl", scale), write_csv(folder / "playlists.csv", scale)]
    pq.write_table(pyarrow.csv.read_csv(files[1]), parquet := folder / "playlists.parquet")
    for file in (*files, parquet):
        ours = cost(LINERNOTES, "import", file, "--home", folder / f"home{file.suffix}")
        rivals = {"dlt": [dlt, Path(__file__).parent / "peers" / "run_dlt.py", file]} | {
            each.name: ["env", f"PYTHONPATH={each / 'src'}", LINERNOTES, "import", file, "--home"]
            for each in checkouts
        }
        for name, command in rivals.items():
            theirs = cost(*command, folder / f"{name}{file.suffix}")
            print(
                f"{file.name}: {name} / ours: {theirs[0] / ours[0]:.2f}×; {theirs[0]:.1f} / {ours[0]:.1f} s; "
                f"{theirs[1]:.2f} / {ours[1]:.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), float(sys.argv[2]), [Path(each).resolve() for each in sys.argv[3:]])
