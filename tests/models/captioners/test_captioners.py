"""What holds for every kind of network."""

from dataclasses import replace

import pytest
import torch

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.models.captioners.interface import CaptionModel, NothingToRead
from linernotes.models.captioners.publishing import Publisher
from linernotes.models.captioners.taken import Taken
from linernotes.models.training.fitting import train
from linernotes.settings.model_kinds import KINDS
from linernotes.settings.models import ModelOptions, TrainingOptions
from tests.models.examples import ENCODERS, make_examples
from tests.samples import GENRES

TRAIN, VALIDATION, UNSEEN = make_examples(24), make_examples(6, seed=1), make_examples(3, seed=2)
SILENT = [replace(example, inputs=replace(example.inputs, audio=None)) for example in TRAIN]


@pytest.fixture
def options(tiny_gpt2):
    return lambda name: ModelOptions(name=name, decoder=str(tiny_gpt2), max_caption_tokens=24)


@pytest.mark.parametrize(
    "name", [name for name in KINDS if KINDS[name].is_neural and not KINDS[name].ablation]
)
def test_a_saved_model_tells_the_genres_apart_in_any_batch_and_offers_alternatives(name, options, tmp_path):
    epochs = {"playntell": 30, "muscaps": 25}.get(name, 12)
    training = TrainingOptions(
        learning_rate=0.003 + 0.002 * (name == "playntell"), batch_size=6, max_epochs=epochs
    )
    train(tmp_path, (TRAIN, VALIDATION), ENCODERS, options(name), training)
    captioner = CaptionModel.load(tmp_path)
    playlists = [example.inputs for example in UNSEEN] + [PlaylistInputs()]
    captions = captioner.caption(playlists)
    assert [caption.title.lower() for caption in captions[:3]] == [f"{genre} mix" for genre in GENRES]
    assert captions == [captioner.caption([playlist])[0] for playlist in playlists]
    [(_, five, _)] = captioner.drafts(playlists[:1], 5, Taken())
    assert len(set(five)) == len(five) == 5


@pytest.mark.parametrize(
    ("name", "with_audio", "without"),
    [
        ("nn", ["audio"], ["tags"]),
        ("muscaps", ["audio"], ["tags"]),
        ("dohrnn", ["tracks"], ["tracks"]),
        ("playntell-artist", ["audio", "artists"], ["artists"]),
        ("playntell-rand-init", ["audio", "tags", "artists"], ["tags", "artists"]),
        ("linernotes", ["profile"], ["profile"]),
    ],
)
def test_what_each_model_reads(name, with_audio, without, options):
    found = [
        CaptionModel.untrained(options(name), ENCODERS, examples).recipe.modalities
        for examples in (TRAIN, SILENT)
    ]
    assert found == [with_audio, without]


def test_the_audio_ablation_learns_unmasked_captions_and_needs_audio(options):
    def tokens(name):
        return CaptionModel.untrained(options(name), ENCODERS, TRAIN).loss(TRAIN[:1])[1]

    assert tokens("playntell-audio") > tokens("playntell-artist")  # "p nk unit 0" is longer than "artist1"
    with pytest.raises(NothingToRead, match="No training playlist has audio"):
        CaptionModel.untrained(options("playntell-audio"), ENCODERS, SILENT)


def test_only_rand_init_starts_without_the_decoders_weights(options):
    warm, again, cold = (
        CaptionModel.untrained(options(name), ENCODERS, TRAIN).network.gpt2.wte.weight
        for name in ("playntell", "playntell-artist", "playntell-rand-init")
    )
    assert torch.equal(warm, again) and not torch.equal(warm, cold)


@pytest.mark.parametrize("name", ["muscaps", "dohrnn", "dohtra"])
@torch.no_grad()
def test_a_baseline_decodes_step_by_step_as_it_does_at_once(name, options):
    captioner = CaptionModel.untrained(options(name), ENCODERS, TRAIN)
    network, tokens = captioner.network.eval(), torch.randint(10, (4, 6))
    state = captioner._encode([example.inputs for example in TRAIN[:4]])
    at_once, _ = network.decode(tokens, state)
    for step in range(6):
        logits, state = network.decode(tokens[:, step, None], state)
        torch.testing.assert_close(logits[:, 0], at_once[:, step], atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", ["nn", "muscaps", "playntell"])
def test_vectors_of_another_encoder_version_are_refused(name, options):
    captioner = CaptionModel.untrained(options(name), ENCODERS, TRAIN)
    with pytest.raises(LinernotesError, match=r"audio@1.*audio@2"):
        Publisher(captioner, EncoderVersions("audio@2", ENCODERS.tags))
