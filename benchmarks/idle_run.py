"""A `run` with nothing new, and one after 250 new tracks, in made-up homes of several sizes.

    python -m benchmarks.idle_run FOLDER SCALE...

SCALE 1 is the paper's size. A home of 200 playlists is always among them. The homes are kept in FOLDER.
"""

import json
import sys
from pathlib import Path

from benchmarks import catalogues
from benchmarks.measuring import LINERNOTES, cost, print_machine, print_ratio, run
from linernotes.home import Home
from linernotes.settings.file import change_settings
from linernotes.warehouse.queries import scalar

REPEATS, NEW_PLAYLISTS, NEW_TRACKS_EACH = 3, 5, 50


def cpu_seconds(home: Path) -> float:
    return cost(LINERNOTES, "run", "--home", home)[0]


def build(folder: Path, scale: float) -> Path:
    path = folder / f"home-{round(scale * catalogues.PLAYLISTS)}"
    if not path.exists():
        change_settings(Home(path).settings_file, {"tags": {"encoder": "imported:none"}})
        run(LINERNOTES, "import", catalogues.write_playlists(path / "given.jsonl", scale), "--home", path)
        catalogues.add_vectors(Home(path), range(round(scale * catalogues.TRACKS)))
    print(f"{path.name}: the run before took {cpu_seconds(path):.1f} CPU-seconds", flush=True)
    return path


def grow(home: Path) -> float:
    """Adds playlists of new tracks with their vectors, and gives the CPU seconds of the run after that."""
    with Home(home).store.connect() as db:
        first = 1 + scalar(db, "SELECT max(track_id[2:]::INT) FROM tracks")
    numbers = range(first, first + NEW_PLAYLISTS * NEW_TRACKS_EACH)
    with (home / "new.jsonl").open("w") as file:
        for start in numbers[::NEW_TRACKS_EACH]:
            tracks = [catalogues.track(number) for number in range(start, start + NEW_TRACKS_EACH)]
            print(json.dumps({"id": f"new{start}", "tracks": tracks}), file=file)
    run(LINERNOTES, "import", home / "new.jsonl", "--home", home)
    catalogues.add_vectors(Home(home), numbers)
    return cpu_seconds(home)


def main(folder: Path, scales: list[float]) -> None:
    print_machine()
    homes = [build(folder, scale) for scale in (200 / catalogues.PLAYLISTS, *scales)]
    small, *larger = zip(*([cpu_seconds(home) for home in homes] for _ in range(REPEATS)), strict=True)
    for home, large in zip(homes[1:], larger, strict=True):
        print_ratio(f"Nothing new, in CPU time: {home.name} / {homes[0].name}", large, small)
    for home in homes:
        print(f"250 new tracks in {home.name}: {grow(home):.1f} CPU-seconds", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), list(map(float, sys.argv[2:])))
