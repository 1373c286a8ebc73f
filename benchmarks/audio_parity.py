"""How close our msd-vgg vectors are to musicnn's own: python -m benchmarks.audio_parity"""

from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from linernotes.features.audio.decoding import decode
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.streaming import embed_clips, file_clip
from tests.samples import SHARED


def unit(vectors: list[np.ndarray]) -> np.ndarray:
    return normalize(np.array(vectors, np.float64))


def top_ten(vectors: np.ndarray) -> list[set[int]]:
    return [set(row) for row in np.argsort(-(vectors @ vectors.T))[:, 1:11].tolist()]


def main(music: Path) -> None:
    encoder, differences = MsdVgg(), []
    for name, expected in np.load(music / "exact/patch_embeddings.npz").items():
        with (music / f"exact/{name}.flac").open("rb") as file:
            differences.append(np.abs(encoder.embed_patches(decode(file)) - expected).max())
    print(f"Largest difference in a patch, {len(differences)} FLAC clips: {max(differences):.1e}")

    reference = np.load(music / "msd_vgg_means.npz")
    clips = [file_clip(name, music / "clips" / name) for name in reference["clip"]]
    ours = unit([outcome.embedding for outcome in embed_clips(clips, encoder)])
    cosines = (ours * unit(reference["embedding"])).sum(axis=1)
    print(f"Lowest cosine, {len(cosines)} MP3 clips: {cosines.min():.7f}")

    rounded = unit([outcome.embedding for outcome in embed_clips(clips, MsdVgg(fast=True))])
    kept = np.mean([len(a & b) / 10 for a, b in zip(top_ten(ours), top_ten(rounded), strict=True)])
    print(
        f"msd-vgg-bf16 against exact: lowest cosine {(ours * rounded).sum(axis=1).min():.6f}, {kept:.1%} of "
        "top 10 kept"
    )


if __name__ == "__main__":
    main(SHARED / "music")
