"""The whole graph, from an empty home to scores, against stand-ins that serve real playlists and clips.

    python -m benchmarks.stand_in_run NEW_HOME

A track's preview is one of the real clips and its album's tags are invented, so the scores mean nothing.
"""

import sys
import time
from pathlib import Path

from tests.cli import Cli
from tests.samples import GENRES, QUICK_SCORING, SHARED, real_playlists
from tests.standins.deezer import DeezerStandIn
from tests.standins.discogs import DiscogsStandIn

PLAYLISTS = 60
CLIPS = sorted((SHARED / "music/clips").iterdir())


def main(home: Path) -> None:
    cli = Cli(home)
    described = [playlist for playlist in real_playlists("playlists") if playlist["description"]]
    # The quotas are ten and a hundred times the real ones, on both sides.
    with DeezerStandIn(calls=500, seconds=5) as deezer, DiscogsStandIn(calls=600, seconds=6) as discogs:
        deezer.serve(described[:PLAYLISTS], preview=lambda track_id: track_id % 5 != 0)
        deezer.audio = lambda track_id: CLIPS[track_id % len(CLIPS)].read_bytes()
        for track in {track["album"]["id"]: track for track in deezer.tracks.values()}.values():
            if (number := track["album"]["id"]) % 4:
                discogs.add_release(
                    track["artist"]["name"], track["album"]["title"], genre=[GENRES[number % 3]]
                )
        cli.configure(
            deezer=deezer.settings(),
            discogs=discogs.settings(),
            model={"name": "playntell", "decoder": "distilbert/distilgpt2"},
            scoring=QUICK_SCORING,
            training={"max_epochs": 2},
        )
        started = time.monotonic()
        if cli.spawn("run").wait():
            sys.exit("The run failed")
    print(f"{time.monotonic() - started:.0f} s, {len(deezer.tracks)} tracks, {len(deezer.albums)} albums")
    downloads = deezer.downloads()
    print(f"Previews: {len(downloads)} downloads of {len(set(downloads))} tracks")
    print(f"Deezer: {len(deezer.requests) - len(downloads)} calls, {deezer.breaches} over the quota")
    print(f"Discogs: {len(discogs.requests)} calls, {discogs.breaches} over the quota")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
