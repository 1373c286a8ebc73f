"""Queries after a year of daily refreshes and `maintain`, against the same queries before.

python -m benchmarks.year NEW_FOLDER

The catalogue is of the paper's size. Each day 1% of the playlists change, and there are 0.1% more tracks.
"""

import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.catalogues import TRACKS, add_vectors, track, write_playlists
from benchmarks.measuring import LINERNOTES, print_machine, print_ratio, run, seconds
from linernotes.home import Home
from linernotes.runtime.progress import progress
from linernotes.warehouse.queries import records
from linernotes.warehouse.tables import PLAYLIST_SNAPSHOTS, TAGS
from linernotes.warehouse.tables import TRACKS as TRACK_ROWS

DAYS, NEW_TRACKS, CHANGED_PLAYLISTS = 365, TRACKS // 1000, 65
QUERIES = {
    "a playlist": "FROM playlist_tracks JOIN tracks USING (track_id) WHERE playlist_id = 'p1'",
    "top artists": "SELECT approx_top_k(artist, 9) FROM playlist_tracks JOIN tracks USING (track_id)",
    "top tags": "SELECT tag, count(*) FROM track_tags GROUP BY 1 ORDER BY 2 DESC LIMIT 9",
    "as of": "SELECT sum(n_tracks) FROM playlists_as_of('2100-01-01')",
    "similar tracks": "FROM similar_tracks('t1', 10)",
    "similar playlists": "FROM similar_playlists('p1', 10)",
}


def refresh_daily(home: Home) -> None:
    """Each day's rows are committed as a refresh commits them, without its fetching."""
    random, store = np.random.default_rng(0), home.store
    with store.connect() as db:
        playlists = records(db, "FROM stored.playlist_snapshots")
    with progress("Refreshing", DAYS, "days") as bar:
        for day in range(DAYS):
            numbers = range(TRACKS + day * NEW_TRACKS, TRACKS + (day + 1) * NEW_TRACKS)
            new = [
                track(number) | {"track_id": f"t{number}", "artist": f"Artist {number // 9}"}
                for number in numbers
            ]
            tags = (
                {"scope": "track", "subject": t["id"], "kind": "tag", "provider": "file", "tag": tag}
                for t in new
                for tag in t["tags"]
            )
            changed = [
                playlists[at] for at in random.choice(len(playlists), CHANGED_PLAYLISTS, replace=False)
            ]
            for playlist, added in zip(
                changed, np.array_split([t["id"] for t in new], len(changed)), strict=True
            ):
                playlist["track_ids"] = [*playlist["track_ids"][len(added) :], *added.tolist()]
                playlist |= {"observed_at": datetime.now(UTC) + timedelta(days=day), "content_hash": str(day)}
            for table, rows in ((TRACK_ROWS, new), (TAGS, tags), (PLAYLIST_SNAPSHOTS, changed)):
                store.append(table, table.rows(rows))
            add_vectors(home, numbers)
            bar.update()


def main(folder: Path) -> None:
    print_machine()
    folder.mkdir(parents=True)
    before, after = folder / "before", folder / "after"
    run(LINERNOTES, "import", write_playlists(folder / "playlists.jsonl", 1), "--home", before)
    add_vectors(Home(before), range(TRACKS))
    refresh_daily(Home(shutil.copytree(before, after)))
    for home in (before, after):
        print("maintain: {:.0f} s, {:.1f} GB".format(*run(LINERNOTES, "maintain", "--home", home)))

    def ask(home: Path, query: str) -> float:
        with duckdb.connect(home / "linernotes.duckdb", read_only=True) as db:
            return seconds(lambda: db.execute(query).fetchall())

    for name, query in QUERIES.items():
        _, *rounds = [(ask(after, query), ask(before, query)) for _ in range(4)]
        print_ratio(f"{name}: after / before", *zip(*rounds, strict=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
