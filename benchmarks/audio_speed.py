"""Previews to stored vectors, against musicnn as shipped and in a warm session.

    python -m benchmarks.audio_speed [--avx2]

`--avx2` keeps both sides' compilers and matrix libraries from using AVX-512.
Neither side measures tempo or key.
"""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.measuring import ROUNDS, Peer, print_machine, print_ratio, seconds
from benchmarks.previews import previews
from linernotes.home import Home
from linernotes.pipelines.refresh import audio_sources
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.pipelines.sources.records import Track
from linernotes.pipelines.sources.services.clients import Services
from tests.cli import Cli
from tests.samples import add, playlist

INSTALLS = [["tensorflow-cpu", "tf-keras", "librosa"], ["--no-deps", "musicnn==0.1.0"]]
AVX2_ALONE = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
    "OPENBLAS_CORETYPE": "Haswell",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "TF_ENABLE_ONEDNN_OPTS": "0",  # as TensorFlow sets it on a CPU without AVX-512
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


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


@patch.object(audio_sources, "chosen_descriptors", lambda _: [])
def main() -> None:
    if "--avx2" in sys.argv and not AVX2_ALONE.items() <= os.environ.items():  # they are read on import
        os.execve(sys.executable, sys.orig_argv, os.environ | AVX2_ALONE)
    print_machine()
    clips = previews(40)
    musicnn = Peer("musicnn", INSTALLS, *clips)
    musicnn.seconds("shipped 1 1")
    batch = min((1, 4), key=lambda size: min(musicnn.seconds(f"warm 8 {size}") for _ in range(2)))
    works = {
        "shipped": lambda: musicnn.seconds("shipped 5 1"),
        "warm": lambda: musicnn.seconds(f"warm 20 {batch}"),
        "exact": lambda: seconds_per_clip(3 * clips),
        "bf16": lambda: seconds_per_clip(3 * clips, encoder="msd-vgg-bf16"),
    }
    for encoder in ("msd-vgg", "msd-vgg-bf16"):
        seconds_per_clip(clips[:2], encoder=encoder)
    rounds = [{name: work() for name, work in works.items()} for _ in range(ROUNDS)]
    times = {name: [each[name] for each in rounds] for name in works}
    for peer, ours in (("warm", "exact"), ("warm", "bf16"), ("shipped", "exact")):
        print_ratio(f"musicnn {peer} / {ours}", times[peer], times[ours], "s a clip")


if __name__ == "__main__":
    main()
