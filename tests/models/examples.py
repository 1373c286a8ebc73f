"""Made-up examples in which the audio alone tells the genre."""

import numpy as np

from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.runtime import source_code
from tests.samples import GENRES

ENCODERS = EncoderVersions("audio@1", "tags@1")


def make_examples(count, seed=0):
    random = np.random.default_rng(seed)
    examples = []
    for number in range(count):
        genre = GENRES[number % 3]
        audio = np.eye(8)[number % 3] + 0.1 * random.standard_normal((random.integers(1, 7), 8))
        tags = random.standard_normal((random.integers(1, 9), 5))
        inputs = PlaylistInputs(
            audio.astype(np.float32),
            tags.astype(np.float32) if number % 4 else None,
            random.dirichlet(np.ones(10), size=1).astype(np.float32),
            [f"P!nk Unit {number}"],
            tracks=[f"{genre}-{index}" for index in range(number % 4, 6)],
        )
        captions = (
            Caption(f"{genre} mix", f"The best {genre} by {name}")
            for name in (*inputs.ranked_artists, "artist1")
        )
        examples.append(Example(inputs, *captions))
    return examples


def edit_the_rule(monkeypatch):
    """As if its file had been edited, to write "Edited: Caption" for every playlist."""
    texts = source_code._texts
    monkeypatch.setattr(
        source_code, "_texts", lambda name: texts(name) + "#" * (name == "models.captioners.rule")
    )
    monkeypatch.setattr(
        "linernotes.models.runs.registry.source_digest", source_code.source_digest.__wrapped__
    )
    monkeypatch.setattr("linernotes.warehouse.memos.code_version", lambda: "edited")
    monkeypatch.setattr(
        "linernotes.models.captioners.rule.rule_caption", lambda _: Caption("Edited", "Caption")
    )
