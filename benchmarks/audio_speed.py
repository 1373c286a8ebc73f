"""Previews to stored vectors, against musicnn as shipped and in a warm session.

python -m benchmarks.audio_speed
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measuring import ROUNDS, Peer, print_machine, print_ratio, seconds
from benchmarks.previews import previews
from linernotes.home import Home
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.pipelines.sources.records import Track
from linernotes.pipelines.sources.services.clients import Services
from tests.cli import Cli
from tests.samples import add, playlist

INSTALLS = [["tensorflow-cpu", "tf-keras", "librosa"], ["--no-deps", "musicnn==0.1.0"]]
GFLOP_PER_CLIP = 17.7


def seconds_per_clip(clips: list[Path], **audio: str) -> float:
    """The `audio_embeddings` asset's work in a new home, with loading the weights and both commits."""
    with tempfile.TemporaryDirectory() as folder:
        Cli(Path(folder)).configure(audio=audio)
        home = Home(folder)
        add(
            home.store, [playlist("p", [Track(str(n), audio_path=str(clip)) for n, clip in enumerate(clips)])]
        )
        return seconds(lambda: embed_all(home, len(clips))) / len(clips)


def embed_all(home: Home, count: int) -> None:
    assert embed_missing_tracks(Services(home), home.settings.refresh.misses_before()) == {"ok": count}


def peak_gflops() -> float:
    matrix = np.ones((3000, 3000), np.float32)
    return 2 * 3000**3 / min(seconds(lambda: matrix @ matrix) for _ in range(5)) / 1e9


def main() -> None:
    print_machine()
    clips = previews(40)
    musicnn = Peer("musicnn", INSTALLS, *clips)
    musicnn.seconds("shipped 1 1")
    batch = min((1, 4), key=lambda size: min(musicnn.seconds(f"warm 8 {size}") for _ in range(2)))
    works = {
        "shipped": lambda: musicnn.seconds("shipped 5 1"),
        "warm": lambda: musicnn.seconds(f"warm 20 {batch}"),
        "exact": lambda: seconds_per_clip(3 * clips),
        "bf16": lambda: seconds_per_clip(clips, encoder="msd-vgg-bf16"),
    }
    for encoder in ("msd-vgg", "msd-vgg-bf16"):
        seconds_per_clip(clips[:2], encoder=encoder)
    rounds = [{name: work() for name, work in works.items()} for _ in range(ROUNDS)]
    times = {name: [each[name] for each in rounds] for name in works}
    for peer, ours in (("shipped", "exact"), ("warm", "exact"), ("warm", "bf16")):
        print_ratio(f"musicnn {peer} / {ours}", times[peer], times[ours], "s a clip")
    peak = peak_gflops()
    print_ratio(
        "Direct-equivalent work / peak",
        [GFLOP_PER_CLIP / t for t in times["exact"]],
        [peak] * ROUNDS,
        "GFLOP/s",
    )


if __name__ == "__main__":
    main()
