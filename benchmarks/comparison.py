"""The models compared on the real playlists, in one of four runs. It goes on from what HOME holds.

python -m benchmarks.comparison HOME folds|untrained|ablations|external
"""

import sys
from pathlib import Path

from tests.cli import Cli
from tests.samples import SHARED, real_playlists, write_jsonl

DATA = SHARED / "playlists"
EXTERNAL_ORIGIN = "ReinisS/data-mining-project"
MODELS = ["nn", "muscaps", "dohrnn", "dohtra", "playntell", "linernotes", "rule"]
RUNS = {
    "folds": {"models": MODELS, "max_minutes": 8},
    "untrained": {"models": ["nn", "linernotes", "rule"]},
    "ablations": {
        "models": ["playntell-artist", "playntell-rand-init", "playntell"],
        "max_minutes": 4,
        "tested_folds": 2,
    },
    "external": {"models": MODELS, "max_minutes": 8, "tested_folds": 1},
}


def main(home: Path, run: str) -> None:
    cli = Cli(home)
    cli.configure(
        comparison=RUNS[run] | {"decoder": "distilbert/distilgpt2"},
        dataset={"test_only_sources": ["external"]},
    )
    sources: dict[str, list[dict]] = {}
    for playlist in real_playlists("playlists"):
        held_out = run == "external" and playlist["origin"] == EXTERNAL_ORIGIN
        sources.setdefault("external" if held_out else "files", []).append(playlist)
    for source, playlists in sources.items():
        cli("import", write_jsonl(home / f"{source}.jsonl", playlists), "--source", source)
    cli("import", "--tags", DATA / "artist_tags.csv.gz", "--tags", DATA / "album_tags.csv.gz")
    print(cli("compare").stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
