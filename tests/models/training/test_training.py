from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from linernotes.features.text.captions import Caption
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.captioners.playntell.model import PlayNTellCaptioner
from linernotes.models.training import fitting, precision
from linernotes.settings.models import ModelOptions, TrainingOptions
from tests.models.examples import ENCODERS, make_examples
from tests.samples import GENRES


@pytest.fixture
def train(tiny_gpt2, tmp_path):
    def run(name, **options):
        model = ModelOptions(name="playntell", decoder=str(tiny_gpt2), max_caption_tokens=16)
        options = TrainingOptions(
            **{
                "learning_rate": 0.005,
                "batch_size": 6,
                "max_epochs": 3,
                "device": "cpu",
                "precision": "float32",
            }
            | options
        )
        return fitting.train(
            tmp_path / name, (make_examples(24), make_examples(6, seed=1)), ENCODERS, model, options
        )

    return run


def weights(folder):
    return load_file(folder / "model.safetensors")


def test_the_saved_model_has_learned_the_genre_from_audio_and_unmasks_artists(train, tmp_path):
    result = train("model", max_epochs=30)
    assert result.best.validation_cider == max(epoch.validation_cider for epoch in result.history.epochs)
    unseen = [example.inputs for example in make_examples(3, seed=2)]
    assert CaptionModel.load(tmp_path / "model").caption(unseen) == [
        Caption(f"{genre} mix", f"the best {genre} by P!nk Unit {n}") for n, genre in enumerate(GENRES)
    ]
    assert not (tmp_path / "model/resume.safetensors").exists()


def test_the_seed_decides_the_weights(train, tmp_path):
    for name, seed in [("first", 0), ("again", 0), ("other", 1)]:
        train(name, seed=seed)
    first, again, other = (weights(tmp_path / name) for name in ("first", "again", "other"))
    torch.testing.assert_close(first, again, atol=0, rtol=0)
    assert not torch.equal(first["gpt2.wte.weight"], other["gpt2.wte.weight"])


def test_training_stops_when_validation_stops_improving(train):
    result = train("model", learning_rate=1e-30, patience=2, max_epochs=50)
    assert (result.history.stopped_by, result.best.epoch, len(result.history.epochs)) == ("patience", 1, 3)


def test_the_time_budget_stops_training_within_an_epoch(train, tmp_path):
    result = train("model", max_minutes=1e-6)
    assert (result.history.stopped_by, result.history.steps) == ("max_minutes", 1)
    assert weights(tmp_path / "model")


def test_interrupted_training_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    whole = train("whole")
    loss, steps = PlayNTellCaptioner.loss, []

    def dying_loss(captioner, examples):
        if captioner.network.training:
            steps.append(len(examples))
            if len(steps) == 10:
                raise KeyboardInterrupt
        return loss(captioner, examples)

    monkeypatch.setattr(PlayNTellCaptioner, "loss", dying_loss)
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    resumed = train("resumed")
    assert len(steps) - 10 <= whole.history.steps - 4  # at least the first epoch was not done again
    assert [epoch.validation_loss for epoch in resumed.history.epochs] == [
        e.validation_loss for e in whole.history.epochs
    ]
    torch.testing.assert_close(weights(tmp_path / "resumed"), weights(tmp_path / "whole"), atol=0, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_is_used_if_there_is_one(train, tmp_path):
    assert train("model", device="auto").device == "cuda"
    assert CaptionModel.load(tmp_path / "model", "cpu").caption([make_examples(1)[0].inputs])


@pytest.mark.parametrize("slow_in_bfloat16", [True, False])
def test_auto_trains_in_the_precision_that_is_quicker(train, tmp_path, monkeypatch, slow_in_bfloat16):
    loss, clock, used = PlayNTellCaptioner.loss, [0], []

    def costly_loss(captioner, examples):
        if captioner.network.training:
            used.append(torch.is_autocast_enabled("cpu"))
            clock[0] += 3 if used[-1] == slow_in_bfloat16 else 2
        return loss(captioner, examples)

    monkeypatch.setattr(PlayNTellCaptioner, "loss", costly_loss)
    monkeypatch.setattr(precision, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    monkeypatch.setattr(precision, "has_bfloat16", lambda _: True)
    monkeypatch.setattr(precision, "cache_folder", lambda: tmp_path)
    train("timed", max_epochs=1, precision="auto")
    train("cached", max_epochs=1, precision="auto")
    assert used[6:] == [not slow_in_bfloat16] * 8
