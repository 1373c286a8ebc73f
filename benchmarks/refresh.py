"""Fetching from a stand-in for Deezer that answers after 100 ms.

python -m benchmarks.refresh overlap    # fetching and embedding together, against the slower of the two
python -m benchmarks.refresh increment  # a refresh in which 1% of the tracks are new, against the first run
"""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.audio_speed import embed_all, seconds_per_clip
from benchmarks.measuring import LINERNOTES, ROUNDS, print_machine, print_ratio, run, seconds
from benchmarks.previews import previews
from linernotes.home import Home
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.pipelines.sources.services.clients import Services
from tests.cli import Cli
from tests.standins.deezer import DeezerStandIn

LATENCY = 0.1
QUOTA = 50, 5  # Deezer's own: calls, seconds
CLIPS_PER_ROUND = 200
PLAYLISTS, TRACKS_EACH = 100, 48


def slow_deezer(*quota: float) -> DeezerStandIn:
    deezer = DeezerStandIn(*quota)
    deezer.script, deezer.largest_page = lambda request: time.sleep(LATENCY), 100
    return deezer


def home_following(deezer: DeezerStandIn, folder: str) -> Home:
    Cli(Path(folder)).configure(deezer=deezer.settings(), tags={"encoder": "imported:none"})
    return Home(folder)


def fetched_per_second(clips: list[Path], *quota: float) -> float:
    with slow_deezer(*quota) as deezer, tempfile.TemporaryDirectory() as folder:
        deezer.audio = lambda track_id: clips[track_id].read_bytes()
        deezer.add_playlist(1, range(len(clips)))
        home = home_following(deezer, folder)
        refresh_playlists(home.store, Services(home).deezer, 1)
        taken = seconds(lambda: embed_all(home, len(clips)))
        assert (len(deezer.downloads()), deezer.breaches) == (len(clips), 0)
    return len(clips) / taken


def overlap() -> None:
    clips = previews(40) * (CLIPS_PER_ROUND // 40)
    seconds_per_clip(clips[:2])
    rounds = [
        (1 / seconds_per_clip(clips), fetched_per_second(clips), fetched_per_second(clips, *QUOTA))
        for _ in range(ROUNDS)
    ]
    alone, unlimited, limited = zip(*rounds, strict=True)
    print_ratio("Without a quota / embedding alone", unlimited, alone, "clips/s")
    slower = [min(rate, QUOTA[0] / QUOTA[1]) for rate in alone]
    print_ratio("At Deezer's quota / the slower of that and embedding", limited, slower, "clips/s")


def increment() -> None:
    """Previews are 3 s tones: at this quota the calls take the time, and not the embedding."""
    with slow_deezer(*QUOTA) as deezer, tempfile.TemporaryDirectory() as folder:

        def add_playlist(number: int) -> None:
            deezer.add_playlist(number + 1, range(number * TRACKS_EACH, (number + 1) * TRACKS_EACH))

        def refresh() -> float:
            return run(LINERNOTES, "run", "audio_embeddings", "tag_embeddings", "--home", folder)[0]

        for number in range(PLAYLISTS):
            add_playlist(number)
        home_following(deezer, folder)
        first, later = refresh(), []
        for number in range(PLAYLISTS, PLAYLISTS + ROUNDS):
            add_playlist(number)
            later.append(refresh())
        assert (len(deezer.downloads()), deezer.breaches) == (len(deezer.tracks), 0)
    print_ratio("A refresh with 1% new tracks / the first run", later, [first] * ROUNDS)


if __name__ == "__main__":
    print_machine()
    {"overlap": overlap, "increment": increment}[sys.argv[1]]()
