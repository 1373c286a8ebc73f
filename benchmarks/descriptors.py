"""Tempo, key and loudness against pyloudnorm, librosa and synthetic music, and the time that they add.

pip install pyloudnorm; python -m benchmarks.descriptors
"""

import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import ROUNDS, print_machine, print_ratio
from benchmarks.previews import previews
from linernotes.features.audio.descriptors import OURS, Descriptor
from linernotes.features.audio.measures import best_key
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.streaming import audio_files, embed_clips, file_clip
from tests.features.made_up_music import measured, music
from tests.samples import SHARED

Values = dict[str, Any]


def by_librosa(waveform: np.ndarray, rate: int) -> Values:
    """librosa finds no key, so its constant-Q chroma is matched to the profiles that we use."""
    import librosa

    mono = librosa.resample(waveform, orig_sr=rate, target_sr=22_050)
    key, mode, _ = best_key(librosa.feature.chroma_cqt(y=mono, hop_length=2048, tuning=0).mean(axis=1))
    return {"tempo": librosa.feature.tempo(y=mono)[0], "key": key, "mode": mode}


def by_peers(file: Path) -> Values:
    import pyloudnorm
    import soundfile

    channels, rate = soundfile.read(file, dtype="float32", always_2d=True)
    loudness = pyloudnorm.Meter(rate).integrated_loudness(channels.astype(float))
    return by_librosa(channels.mean(axis=1), rate) | {"loudness": loudness}


def print_agreement(label: str, found: list[Values], expected: list[Values]) -> None:
    pairs = list(zip(found, expected, strict=True))
    ratios = np.array([a["tempo"] / b["tempo"] for a, b in pairs if "tempo" in a])
    near = np.abs(ratios[:, None] / [1, 0.5, 2] - 1) <= 0.04
    keys = [((a["key"] - b["key"]) % 12, a["mode"], b["mode"]) for a, b in pairs if "key" in a]
    same = keys.count((0, 0, 0)) + keys.count((0, 1, 1))
    kin = sum(
        map(
            keys.count,
            [(5, 0, 0), (7, 0, 0), (5, 1, 1), (7, 1, 1), (9, 0, 1), (3, 1, 0), (0, 0, 1), (0, 1, 0)],
        )
    )
    print(f"{label}, {len(pairs)} clips")
    print(f"  tempo: {len(ratios)} have one, {near[:, 0].sum()} within 4%, {near.sum()} with half or double")
    print(f"  key: {len(keys)} have one, {same} the same, {same + kin} with a fifth, relative or parallel")


def compare_on_real_music() -> None:
    files = audio_files(SHARED / "music" / "clips")
    outcomes = embed_clips([file_clip(file.name, file) for file in files], None, descriptors=[OURS])
    ours, theirs = (
        [dict(each.descriptions[0].values) for each in outcomes],
        [by_peers(file) for file in files],
    )
    gaps = np.abs([a["loudness"] - b["loudness"] for a, b in zip(ours, theirs, strict=True)])
    print(f"Loudness against pyloudnorm: median {np.median(gaps):.2f} LU, at most {gaps.max():.2f} LU")
    print_agreement("Ours against librosa", ours, theirs)


def compare_on_synthetic_music() -> None:
    rng = np.random.default_rng(1)
    truth: list[Values] = [
        {"tempo": rng.uniform(70, 180), "key": n % 12, "mode": n // 12 % 2} for n in range(48)
    ]
    pieces = [music(**each, drums=n < 24, seed=100 + n) for n, each in enumerate(truth)]
    print_agreement("Ours on synthetic music", [measured(each) for each in pieces], truth)
    print_agreement("librosa on synthetic music", [by_librosa(each, 16_000) for each in pieces], truth)


def compare_times() -> None:
    """In processor time, which other work on the machine disturbs least."""
    clips, encoder = [file_clip(file.name, file) for file in previews(20)], MsdVgg()

    def a_clip(*descriptors: Descriptor) -> float:
        start = time.process_time()
        list(embed_clips(clips, encoder, 1, descriptors=descriptors))
        return (time.process_time() - start) / len(clips)

    a_clip(OURS)
    with_them, without = zip(*((a_clip(OURS), a_clip()) for _ in range(ROUNDS)), strict=True)
    print_ratio("With the five / without", with_them, without, "s a clip")


if __name__ == "__main__":
    print_machine()
    compare_times()
    compare_on_synthetic_music()
    compare_on_real_music()
