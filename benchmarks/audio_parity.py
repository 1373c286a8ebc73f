"""How close our msd-vgg vectors are to musicnn's own: python benchmarks/audio_parity.py MUSIC_FOLDER"""

import sys
from pathlib import Path

import numpy as np

from features.audio.decoding import decode
from features.audio.msd_vgg import MsdVgg
from features.audio.streaming import embed_clips, file_clip


def main(music: Path) -> None:
    encoder, differences = MsdVgg(), []
    for name, expected in np.load(music / "exact/patch_embeddings.npz").items():
        with (music / f"exact/{name}.flac").open("rb") as file:
            differences.append(np.abs(encoder.embed_patches(decode(file)) - expected).max())
    print(f"Largest difference in a patch, {len(differences)} FLAC clips: {max(differences):.1e}")

    reference = np.load(music / "msd_vgg_means.npz")
    clips = [file_clip(name, music / "clips" / name) for name in reference["clip"]]
    ours = np.array([outcome.embedding for outcome in embed_clips(clips, encoder)], np.float64)
    theirs = reference["embedding"].astype(np.float64)
    cosines = (ours * theirs).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
    print(f"Lowest cosine, {len(cosines)} MP3 clips: {cosines.min():.7f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
