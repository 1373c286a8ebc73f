"""msd-vgg on a CUDA GPU, against the same machine's CPU: python -m benchmarks.gpu FOLDER_OF_AUDIO"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.preprocessing import normalize

from benchmarks.measuring import ROUNDS, print_machine, print_ratio, seconds
from linernotes.features.audio.decoding import decode
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.streaming import audio_files, embed_clips, file_clip


def main(folder: Path) -> None:
    print_machine()
    print(torch.cuda.get_device_name())
    files = audio_files(folder)
    clips = [file_clip(str(file), file) for file in files]
    encoders = {
        "cpu": MsdVgg(),
        "cuda": MsdVgg(device="cuda"),
        "cuda bf16": MsdVgg(device="cuda", fast=True),
    }
    vectors = {
        name: np.array([o.embedding for o in embed_clips(clips, each)]) for name, each in encoders.items()
    }
    with files[0].open("rb") as file:
        waveform = decode(file)
    many = clips * (400 // len(clips))

    def times(work: str, name: str) -> list[float]:
        if work == "files":
            return [
                seconds(partial(list, embed_clips(many, encoders[name]))) / len(many) for _ in range(ROUNDS)
            ]
        return [seconds(partial(encoders[name].embed, waveform)) for _ in range(5 * ROUNDS)]

    on_cpu = {work: times(work, "cpu") for work in ("files", "one waveform")}
    for name in ("cuda", "cuda bf16"):
        cosines = (normalize(vectors[name].astype(float)) * normalize(vectors["cpu"].astype(float))).sum(
            axis=1
        )
        gap = np.abs(vectors[name] - vectors["cpu"]).max()
        print(f"{name}, {len(clips)} clips: lowest cosine {cosines.min():.7f}, largest difference {gap:.1e}")
        for work, theirs in on_cpu.items():
            print_ratio(f"{work}: cpu / {name}", theirs, times(work, name), "s a clip")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
