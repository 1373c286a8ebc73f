from dataclasses import replace

import pytest
import torch
from transformers import GPT2LMHeadModel

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.models.captioners.beam_search import beam_search
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.captioners.playntell.model import PlayNTellDecoding
from linernotes.models.captioners.playntell.network import Cache
from linernotes.models.captioners.playntell.packing import Packed
from linernotes.models.training.learner import Learner
from linernotes.settings.models import ModelOptions, TrainingOptions
from tests.models.examples import ENCODERS, make_examples

CPU = torch.device("cpu")
EXAMPLES = make_examples(12)
PLAYLISTS = [example.inputs for example in EXAMPLES] + [
    PlaylistInputs(),
    replace(EXAMPLES[1].inputs, audio=None),
]


@pytest.fixture(scope="module")
def captioner(tiny_gpt2):
    """With large random weights, so that every input sways every word."""
    torch.manual_seed(0)
    captioner = CaptionModel.untrained(
        ModelOptions(name="playntell", decoder=str(tiny_gpt2), max_caption_tokens=12),
        ENCODERS,
        EXAMPLES,
        "cpu",
    )
    for parameter in captioner.network.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    captioner.network.eval().requires_grad_(False)
    return captioner


def states(captioner, playlists):
    tokens = Packed.of([torch.arange(5)] * len(playlists), CPU)
    return captioner.network(tokens, captioner.encode(playlists)).unflatten(0, (-1, 5))


@torch.no_grad()
def test_without_cross_attention_the_decoder_gives_gpt2s_own_logits():
    name = "distilbert/distilgpt2"
    captioner = CaptionModel.untrained(
        ModelOptions(name="playntell", decoder=name), ENCODERS, EXAMPLES, "cpu"
    )
    network, gpt2 = captioner.network.eval(), GPT2LMHeadModel.from_pretrained(name).eval()
    texts = ["Songs for a long drive through the night", "Jazz"]
    sequences = [torch.tensor(captioner.vocabulary.tokenizer.encode(text)) for text in texts]
    ours = network.logits(network(Packed.of(sequences, CPU), memory=None))
    theirs = torch.cat([gpt2(tokens[None]).logits[0] for tokens in sequences])
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)


def test_the_gate_follows_the_srau_formula(captioner):
    fusion, memory = captioner.network.fusions[0], captioner.encode(PLAYLISTS[1:2])[0]
    a, mask = torch.randn(4, 32), torch.ones(1, 4, dtype=torch.bool)
    assert set(memory) == {"audio", "tags", "artists"}
    c = sum(fusion.attention[name](fusion.norm(a), mask, memory[name]) for name in memory)
    alpha = torch.sigmoid(fusion.gate(torch.cat([a, c], dim=1)))
    low, high = alpha <= 0.2, alpha >= 0.8
    assert low.any() and high.any() and not (low | high).all()
    expected = torch.where(low, (1 - alpha) * c, torch.where(high, alpha * a, alpha * a + (1 - alpha) * c))
    torch.testing.assert_close(fusion(a, mask, memory), expected)


@pytest.mark.parametrize("width", [1, 3])
def test_cached_and_uncached_decoding_agree(captioner, width):
    def search(cache):
        decoding = PlayNTellDecoding(captioner.network, captioner.encode(PLAYLISTS), len(PLAYLISTS), cache)
        return [best for [best] in beam_search(decoding, len(PLAYLISTS), captioner.vocabulary, width, CPU)]

    cached = search(Cache())
    assert cached == search(None)
    assert len(set(map(tuple, cached))) > 3


def test_a_caption_does_not_depend_on_its_batchs_padding(captioner):
    alone = torch.cat([states(captioner, [playlist]) for playlist in PLAYLISTS])
    torch.testing.assert_close(states(captioner, PLAYLISTS), alone, atol=1e-4, rtol=0)
    assert captioner.caption(PLAYLISTS) == [captioner.caption([p])[0] for p in PLAYLISTS]


def test_every_track_counts_and_none_by_its_position(captioner):
    playlist = max(PLAYLISTS[:12], key=lambda given: len(given.audio))
    variants = [playlist.audio, playlist.audio[::-1].copy(), playlist.audio[-1:]]
    whole, reordered, last = states(captioner, [replace(playlist, audio=audio) for audio in variants])
    torch.testing.assert_close(whole, reordered, atol=1e-4, rtol=0)
    assert not torch.allclose(whole, last, atol=1e-3)


def test_a_modality_that_no_playlist_has_gets_no_branch(tiny_gpt2):
    silent = [replace(example, inputs=replace(example.inputs, audio=None)) for example in EXAMPLES]
    captioner = CaptionModel.untrained(
        ModelOptions(name="playntell", decoder=str(tiny_gpt2)), ENCODERS, silent, "cpu"
    )
    assert list(captioner.network.branches) == ["tags", "artists"]
    captioner.loss(silent)[0].backward()
    assert all(each.grad is None or each.grad.isfinite().all() for each in captioner.network.parameters())


def test_a_packed_step_equals_one_playlist_at_a_time_with_plain_clipping_and_adamw(tiny_gpt2, monkeypatch):
    monkeypatch.setattr(
        "torch.nn.Module.train", lambda self, mode=True: self.apply(lambda m: setattr(m, "training", False))
    )
    monkeypatch.setattr("linernotes.models.training.learner.MAX_GRADIENT_NORM", 0.01)

    def start():
        torch.manual_seed(0)
        return CaptionModel.untrained(
            ModelOptions(name="playntell", decoder=str(tiny_gpt2)), ENCODERS, EXAMPLES, "cpu"
        )

    ours, plain, rounded = start(), start(), start()
    options = TrainingOptions(learning_rate=1e-3, precision="float32")
    learner, optimizer = Learner(ours, options), torch.optim.AdamW(plain.network.parameters(), 1e-3)
    rounding = Learner(rounded, options.model_copy(update={"precision": "bfloat16"}))
    for batch in (EXAMPLES[:2], EXAMPLES[2:], EXAMPLES):
        plain.network.eval()
        singly = [plain.loss([example]) for example in batch]
        loss = sum(mean * tokens for mean, tokens in singly) / sum(tokens for _, tokens in singly)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(plain.network.parameters(), 0.01)
        optimizer.step()
        optimizer.zero_grad()
        assert learner.step(batch) == pytest.approx(loss.item(), rel=1e-5)
        assert 0 < abs(rounding.step(batch) - loss.item()) < 0.02
    torch.testing.assert_close(ours.network.state_dict(), plain.network.state_dict(), atol=1e-4, rtol=0)


def test_attending_to_one_row_equals_attending_to_two_copies_of_it(captioner):
    doubled = [replace(each, artists=each.artists.repeat(2, axis=0)) for each in PLAYLISTS[:12]]
    torch.testing.assert_close(
        states(captioner, PLAYLISTS[:12]), states(captioner, doubled), atol=1e-4, rtol=0
    )
