"""Reading 100,000 of a million made-up vectors as of a time, against Feast.

python -m benchmarks.point_in_time NEW_FOLDER
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.catalogues import lists_of
from benchmarks.measuring import LINERNOTES, ROUNDS, Peer, print_machine, print_ratio, run, seconds
from linernotes import FeatureStore

STORED, ASKED, PER_GROUP = 1_000_000, 100_000, 50_000


def write_vectors(path: Path) -> None:
    random, then = np.random.default_rng(0), pa.repeat(datetime(2020, 1, 1, tzinfo=UTC), PER_GROUP)
    schema = pa.schema(
        {"track_id": pa.string(), "embedding": pa.list_(pa.float32()), "observed_at": then.type}
    )
    # As plain as our own files, so that neither side wins by its encoding.
    with pq.ParquetWriter(path, schema, use_dictionary=False, compression="none") as file:
        for start in range(0, STORED, PER_GROUP):
            ids = [f"t{number}" for number in range(start, start + PER_GROUP)]
            file.write(pa.table([ids, lists_of(random.random((PER_GROUP, 256), np.float32)), then], schema))


def main(folder: Path) -> None:
    print_machine()
    folder.mkdir(parents=True)
    write_vectors(vectors := folder / "vectors.parquet")
    taken = run(LINERNOTES, "import", "--vectors", vectors, "--encoder", "made-up", "--home", folder / "home")
    print("Importing them took {:.0f} s and {:.1f} GB".format(*taken))
    feast, store = (
        Peer("feast", [["feast[duckdb]"]], folder),
        FeatureStore(folder / "home", audio_encoder="made-up"),
    )

    def read(ids: list[str]) -> None:
        assert store.track_features(ids, as_of=datetime.now(UTC))["embedding"].null_count == 0

    theirs, ours = [], []
    for seed in range(ROUNDS + 1):
        ids = [f"t{number}" for number in np.random.default_rng(seed).choice(STORED, ASKED, replace=False)]
        (folder / "ids").write_text("\n".join(ids))
        theirs.append(feast.seconds(str(folder / "ids")))
        ours.append(seconds(lambda ids=ids: read(ids)))
    print_ratio("Feast / ours", theirs[1:], ours[1:])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
