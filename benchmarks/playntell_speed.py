"""PlayNTell (GPT-2 small) on made-up playlists of the paper's shape, against the way its authors run it.

python -m benchmarks.playntell_speed train|caption [DECODER]
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from benchmarks.measuring import ROUNDS, print_machine, print_ratio, seconds
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.beam_search import beam_search
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.captioners.playntell.model import PlayNTellCaptioner, PlayNTellDecoding
from linernotes.models.captioners.playntell.network import Cache
from linernotes.models.captioners.playntell.packing import Packed
from linernotes.models.training.learner import MAX_GRADIENT_NORM, Learner
from linernotes.runtime.hardware import has_bfloat16
from linernotes.settings.models import ModelOptions, TrainingOptions

ENCODERS = EncoderVersions("made-up", "made-up")
WORDS = "the best new songs for a long night out with rock pop and soul hits from today to dance".split()  # noqa: SIM905
BATCH, EPOCH = 10, 30


def made_up_examples(count: int) -> list[Example]:
    """The means are the paper's: 48 tracks and 21 words. The spreads, and 40 tag words, are assumed."""
    random = np.random.default_rng(0)

    def vectors(fewest: int, most: int, length: int) -> np.ndarray:
        return random.standard_normal((random.integers(fewest, most + 1), length), np.float32)

    examples = []
    for _ in range(count):
        caption = Caption(*(" ".join(random.choice(WORDS, size)) for size in (3, random.integers(8, 29))))
        examples.append(
            Example(
                PlaylistInputs(vectors(20, 76, 256), vectors(15, 65, 300), vectors(1, 1, 10)),
                caption,
                caption,
            )
        )
    return examples


def padded_step(
    captioner: PlayNTellCaptioner, optimizer: torch.optim.Optimizer, batch: Sequence[Example]
) -> float:
    """The released code pads every modality to the batch's longest of any, and computes on all of it."""

    def unpacked(sequences: list[Tensor], length: int) -> Packed:
        return Packed.of(
            [torch.cat([s, s.new_zeros(length - len(s), *s.shape[1:])]) for s in sequences], captioner.device
        )

    network = captioner.network.train()
    given = {
        name: [torch.from_numpy(getattr(each.inputs, name)) for each in batch] for name in network.branches
    }
    rows = max(len(vectors) for sets in given.values() for vectors in sets)
    tokens = [torch.tensor(captioner.vocabulary.encode(each.caption)) for each in batch]
    targets = pad_sequence([each[1:] for each in tokens], True, -100).to(captioner.device)
    memory = network.encode({name: unpacked(sets, rows) for name, sets in given.items()})
    hidden = network(unpacked([each[:-1] for each in tokens], targets.shape[1]), memory)
    loss = torch.nn.functional.cross_entropy(network.logits(hidden), targets.flatten())
    loss.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


class RecomputingDecoding(PlayNTellDecoding):
    """The encoder's keys and values are made again for each word, though once for all beams."""

    encode: Callable[[], object]

    def next_log_probabilities(self, tokens: Tensor) -> Tensor:
        self.memory = self.encode()
        return super().next_log_probabilities(tokens)


@torch.inference_mode()
def caption_singly(captioner: PlayNTellCaptioner, playlists: Sequence[PlaylistInputs]) -> None:
    for playlist in playlists:
        decoding = RecomputingDecoding(captioner.network.eval(), [], 1, Cache())
        decoding.encode = partial(captioner.encode, [playlist])
        beam_search(decoding, 1, captioner.vocabulary, captioner.recipe.options.beam_width, captioner.device)


def time_training(captioner: PlayNTellCaptioner, examples: list[Example]) -> None:
    options = TrainingOptions(learning_rate=1e-4, precision="float32")
    optimizer = torch.optim.AdamW(captioner.network.parameters(), options.learning_rate)
    steps = {
        "padded": partial(padded_step, captioner, optimizer),
        "float32": Learner(captioner, options).step,
    }
    if has_bfloat16(captioner.device):
        steps["bfloat16"] = Learner(captioner, options.model_copy(update={"precision": "bfloat16"})).step
        steps["auto"] = Learner(captioner, options.model_copy(update={"precision": "auto"})).step
    batches = [examples[at : at + BATCH] for at in range(0, EPOCH, BATCH)]
    for step in steps.values():
        list(map(step, batches[: None if captioner.device.type == "cuda" else 1]))
    rounds = [
        {name: seconds(partial(list, map(step, batches))) for name, step in steps.items()}
        for _ in range(ROUNDS)
    ]
    for name in list(steps)[1:]:
        print_ratio(
            f"An epoch of {EPOCH}: padded / {name}", [r["padded"] for r in rounds], [r[name] for r in rounds]
        )


def time_captioning(captioner: PlayNTellCaptioner, playlists: list[PlaylistInputs]) -> None:
    """One at a time takes as long for each, so a round times six playlists of the hundred."""
    singly, batched = [], []
    for number in range(ROUNDS):
        sample = playlists[6 * number : 6 * number + 6]
        singly.append(seconds(partial(caption_singly, captioner, sample)) * len(playlists) / len(sample))
        batched.append(seconds(partial(captioner.caption, playlists, ENCODERS)))
    print_ratio(f"{len(playlists)} captions: singly / ours", singly, batched)


def main(work: str, decoder: str = "") -> None:
    print_machine()
    examples = made_up_examples(100)
    options = ModelOptions(name="playntell", decoder=decoder, max_caption_tokens=32)
    captioner = CaptionModel.untrained(options, ENCODERS, examples)
    print("On", torch.cuda.get_device_name() if captioner.device.type == "cuda" else "the CPU")
    if work == "train":
        time_training(captioner, examples)
    else:
        time_captioning(captioner, [each.inputs for each in examples])


if __name__ == "__main__":
    main(*sys.argv[1:])
