"""How often a forest assigns a generated MusicCaps caption to the annotator whose style was asked for.

    python -m benchmarks.musiccaps_style NEW_FOLDER

A caption is its first sentence. Each annotator's clips are dealt into three sets that share none: the
captioner learns from one, the forest from the next, and the third is captioned.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.musiccaps_audio import DATA, first_sentence
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.splits import draw_of
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.caption_vectors import TextEncoder
from linernotes.features.text.captions import Caption
from linernotes.models.audit.authorship import grow_forest
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.training.fitting import train
from linernotes.pipelines.sources.files.audit_files import read_authored_captions
from linernotes.pipelines.sources.files.vector_files import read_features
from linernotes.settings.audit import AuditOptions
from linernotes.settings.models import ModelOptions, TrainingOptions

ENCODERS = EncoderVersions("imported:vggish", "imported:none")
CAPTIONED, MOST_PER_SET = 2, 120  # clips per annotator


def deal() -> tuple[list[Example], list[Example], list[Example]]:
    audio, by_author = read_features(DATA / "musiccaps-audioset-vggish.npz"), defaultdict(list)
    for row in sorted(
        read_authored_captions(DATA / "musiccaps-public.csv", {}), key=lambda r: draw_of(r.id, 0)
    ):
        if row.id in audio:
            caption = Caption("Clip", first_sentence(row.caption))
            inputs = PlaylistInputs(audio[row.id][None], tracks=[row.id])
            by_author[row.author].append(Example(inputs, caption, caption, row.author))
    learned, judged, captioned = [], [], []
    for own in by_author.values():
        captioned += own[:CAPTIONED]
        learned += own[CAPTIONED::2][:MOST_PER_SET]
        judged += own[CAPTIONED + 1 :: 2][:MOST_PER_SET]
    return learned, judged, captioned


def embed(captions: list[Caption]) -> np.ndarray:
    vectors = dict(
        TextEncoder(AuditOptions().text_model).embed(list({caption.description for caption in captions}))
    )
    return np.stack([vectors[caption.description] for caption in captions])


def main(folder: Path) -> None:
    learned, judged, captioned = deal()
    examples = [each for at, each in enumerate(learned) if at % 20], learned[::20]
    train(folder, examples, ENCODERS, ModelOptions(max_caption_tokens=40), TrainingOptions(max_epochs=1))
    captioner = CaptionModel.load(folder)
    forest = grow_forest(embed([each.caption for each in judged]), np.array([each.author for each in judged]))

    styles, known = captioner.styles, {tuple(each.caption.words("description")) for each in learned}
    asked = np.repeat(styles, len(captioned))
    requests = [replace(each.inputs, style=style) for style in styles for each in captioned]
    written = captioner.caption(requests, ENCODERS)
    right = forest.predict(embed(written)) == asked
    new = np.array([tuple(caption.words("description")) not in known for caption in written])
    print(
        f"Assigned to the annotator asked for: {right.mean():.1%} of {len(right)}; chance "
        f"{1 / len(styles):.0%}"
    )
    print(f"Of the {new.sum()} that are no training caption: {right[new].mean():.1%}")
    print("By annotator:", *(f"{style}: {right[asked == style].mean():.0%}" for style in styles))
    real = learned[::3]
    named = forest.predict(embed([each.caption for each in real])) == [each.author for each in real]
    authors = np.array([each.author for each in real])
    print(
        "Real first sentences, averaged over annotators: "
        f"{np.mean([named[authors == s].mean() for s in styles]):.1%}"
    )
    for style, caption in zip(styles, written[:: len(captioned)], strict=True):
        print(style, caption.description)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
