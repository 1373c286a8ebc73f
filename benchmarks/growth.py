"""Time and peak memory on generated catalogues of the paper's size and larger.

python -m benchmarks.growth NEW_FOLDER 1 10
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.catalogues import TRACKS, TRACKS_EACH, add_vectors, write_playlists
from benchmarks.measuring import LINERNOTES, print_machine, run
from linernotes.home import Home
from tests.cli import Cli
from tests.standins.deezer import DeezerStandIn

READ = """import sys, linernotes
data = linernotes.FeatureStore(sys.argv[1]).training_set()
read = sum(len(batch) - batch["audio"].null_count for batch in data.batches("train", seed=0))
assert read == data.count("train")"""
NEW_SHARE = 0.001


def embed_all(folder: Path, count: int) -> None:
    add_vectors(Home(folder), range(count))


def measure(folder: Path, scale: float) -> dict[str, tuple[float, float]]:
    """Each step is a process. The refresh fetches and embeds a thousandth more tracks from a stand-in."""
    home, steps = ("--home", folder), {}

    def step(name: str, *command: object) -> None:
        steps[name] = run(*command)
        print(f"{scale:g}× {name}: {steps[name][0]:.1f} s, {steps[name][1]:.2f} GB", flush=True)

    Cli(folder).configure(tags={"encoder": "imported:none"})
    step("import", LINERNOTES, "import", write_playlists(folder / "playlists.jsonl", scale), *home)
    with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
        apart.submit(embed_all, folder, round(scale * TRACKS)).result()
    step("dataset", LINERNOTES, "run", "dataset", *home)
    step("training-set read", sys.executable, "-c", READ, folder)
    step("similar_tracks", LINERNOTES, "sql", "FROM similar_tracks('t1', 10)", *home)
    step("similar_playlists", LINERNOTES, "sql", "FROM similar_playlists('p1', 10)", *home)
    features = (LINERNOTES, "run", "audio_embeddings", "tag_embeddings", *home)
    step("first statuses", *features)
    with DeezerStandIn() as deezer:
        for first in range(0, round(scale * TRACKS * NEW_SHARE), TRACKS_EACH):
            deezer.add_playlist(first + 1, range(first, first + TRACKS_EACH))
        Cli(folder).configure(deezer=deezer.settings(match_imported=False))
        step("refresh", *features)
        assert len(deezer.downloads()) == len(deezer.tracks)
    Cli(folder).configure(deezer={"enabled": False})
    return steps


if __name__ == "__main__":
    print_machine()
    small, *larger = (measure(Path(sys.argv[1]) / f"x{scale}", float(scale)) for scale in sys.argv[2:])
    for large in larger:
        print(", ".join(f"{name} {large[name][0] / small[name][0]:.1f}×" for name in small))
