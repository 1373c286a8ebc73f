"""A `run` with nothing new in a large home, beside one in a home of 200 playlists.

    python -m benchmarks.idle_run FOLDER [SCALE]

SCALE 1 is the paper's size. The homes are built once, and kept in FOLDER.
"""

import resource
import sys
from pathlib import Path

from benchmarks import catalogues
from benchmarks.measuring import LINERNOTES, print_machine, print_ratio, run
from linernotes.home import Home
from linernotes.settings.file import change_settings

REPEATS = 3


def cpu_seconds(home: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(LINERNOTES, "run", "--home", home)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def build(folder: Path, scale: float) -> Path:
    path = folder / f"home-{round(scale * catalogues.PLAYLISTS)}"
    if not path.exists():
        change_settings(Home(path).settings_file, {"tags": {"encoder": "imported:none"}})
        run(LINERNOTES, "import", catalogues.write_playlists(path / "given.jsonl", scale), "--home", path)
        catalogues.add_vectors(Home(path), range(round(scale * catalogues.TRACKS)))
    print(f"{path.name}: the run before took {cpu_seconds(path):.1f} CPU-seconds", flush=True)
    return path


def main(folder: Path, scale: float) -> None:
    print_machine()
    homes = build(folder, scale), build(folder, 200 / catalogues.PLAYLISTS)
    large, small = zip(*([cpu_seconds(home) for home in homes] for _ in range(REPEATS)), strict=True)
    print(f"In order: {[round(each, 1) for each in large]} and {[round(each, 1) for each in small]}")
    print_ratio("A run with nothing new, in CPU time: large / 200 playlists", list(large), list(small))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), float(sys.argv[2]) if sys.argv[2:] else 1)
