"""Whether a model learns from real sound: MusicCaps with its own audio vectors, and with shuffled ones.

    python -m benchmarks.musiccaps_audio NEW_FOLDER MODEL MINUTES

Each clip is a playlist of one track, whose description is the first sentence of the clip's caption.
"""

import csv
import json
import re
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.scoring.ngrams import cider
from linernotes.models.scoring.statistics import paired_t_test
from linernotes.settings.model_kinds import KINDS
from tests.cli import Cli
from tests.samples import SHARED

DATA = SHARED / "musiccaps"
LISTENERS = [name for name, kind in KINDS.items() if "audio" in kind.modalities]


def first_sentence(caption: str) -> str:
    return re.split(r"(?<=[.!?])\s", caption.strip())[0]


def write_playlists(file: Path, clips: set[str]) -> None:
    with (DATA / "musiccaps-public.csv").open(encoding="utf-8") as table, file.open("w") as out:
        for row in csv.DictReader(table):
            if row["ytid"] in clips:
                sentence = first_sentence(row["caption"])
                track = {"id": row["ytid"]}
                playlist = {"id": row["ytid"], "title": "Clip", "description": sentence, "tracks": [track]}
                print(json.dumps(playlist), file=out)


def cider_per_clip(cli: Cli) -> np.ndarray:
    pairs = cli.sql("SELECT reference, prediction FROM predictions ORDER BY playlist_id")
    sides = (
        [caption_words(Caption.parse(text).description) for text in side] for side in zip(*pairs, strict=True)
    )
    return 100 * np.array(cider(*sides))


def main(folder: Path, model: str, minutes: float) -> None:
    if model not in LISTENERS:
        sys.exit(f"Name a model that reads audio vectors: {', '.join(LISTENERS)}")
    folder.mkdir(parents=True, exist_ok=True)
    audio = np.load(DATA / "musiccaps-audioset-vggish.npz")
    clips, vectors = audio["ytid"].tolist(), audio["mean"].astype(np.float32)
    write_playlists(folder / "clips.jsonl", set(clips))
    scores = {}
    for name, given in {"real": vectors, "shuffled": np.random.default_rng(0).permutation(vectors)}.items():
        pq.write_table(pa.table({"track_id": clips, "embedding": list(given)}), folder / f"{name}.parquet")
        cli = Cli(folder / name)
        cli.configure(
            dataset={"validation_share": 0.01, "test_share": 0.06},
            audio={"encoder": "imported:vggish"},
            tags={"encoder": "imported:none"},
            model={"name": model, "decoder": "distilbert/distilgpt2", "max_caption_tokens": 40},
            training={"max_minutes": minutes},
        )
        cli("import", folder / "clips.jsonl")
        cli("import", "--vectors", folder / f"{name}.parquet", "--encoder", "vggish")
        cli("run", "predictions")
        scores[name] = cider_per_clip(cli)
        print(f"{name} audio: CIDEr {scores[name].mean():.1f} on {len(scores[name])} clips", flush=True)
    print(f"Paired t-test: p = {paired_t_test(scores['real'], scores['shuffled']):.2g}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
