"""Peak memory of importing a generated CSV, at the paper's size and at ten times that.

python -m benchmarks.csv_memory
"""

import csv
import tempfile
from pathlib import Path

from benchmarks.catalogues import playlists
from benchmarks.measuring import LINERNOTES, print_machine, run


def write_csv(path: Path, scale: float) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            [
                "playlist_id",
                "playlist_title",
                "description",
                "track_id",
                "track_title",
                "artist",
                "album",
                "tags",
            ]
        )
        for each in playlists(scale):
            head = [each["id"], each["title"], each["description"]]
            writer.writerows(
                [
                    *head,
                    track["id"],
                    track["title"],
                    track["artists"][0],
                    track["album"],
                    "|".join(track["tags"]),
                ]
                for track in each["tracks"]
            )
    return path


def main(folder: Path) -> None:
    print_machine()
    for scale in (1, 10):
        file = write_csv(folder / f"{scale}.csv", scale)
        seconds, peak = run(LINERNOTES, "import", file, "--home", folder / f"home-{scale}")
        print(
            f"{scale}×: {file.stat().st_size / 1e9:.2f} GB of CSV in {seconds:.0f} s, with {peak:.2f} GB",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
