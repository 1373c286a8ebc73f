"""Trains a model of any kind into its folder. Torch is imported only for a network."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.training_set import Example
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.captioners.stored_files import (
    RECIPE_FILE,
    RESULT_FILE,
    RESUME_FILE,
    WEIGHTS_FILE,
    is_finished,
    record_checksums,
    require_whole,
)
from linernotes.models.training.records import Epoch, History, TrainingResult
from linernotes.models.training.validation import cider_of_each
from linernotes.runtime.atomic import write_atomically
from linernotes.settings.models import ModelOptions, TrainingOptions

Examples = tuple[Sequence[Example], Sequence[Example]]


def train(
    folder: Path, examples: Examples, encoders: EncoderVersions, model: ModelOptions, options: TrainingOptions
) -> TrainingResult:
    """Trains on the first examples and validates on the second, going on from what `folder` holds."""
    if is_finished(folder):
        require_whole(folder)
    else:
        result = _fit(folder, examples, encoders, model, options)
        write_atomically(folder / RESULT_FILE, result.model_dump_json(indent=2))
    record_checksums(folder)
    (folder / RESUME_FILE).unlink(missing_ok=True)
    return TrainingResult.model_validate_json((folder / RESULT_FILE).read_bytes())


def _fit(
    folder: Path, examples: Examples, encoders: EncoderVersions, model: ModelOptions, options: TrainingOptions
) -> TrainingResult:
    if model.kind.is_neural:
        import torch

        torch.manual_seed(options.seed)
    started = time.monotonic()
    captioner = CaptionModel.untrained(model, encoders, examples[0], options.device)
    folder.mkdir(parents=True, exist_ok=True)
    captioner.save_recipe(folder)

    def in_one_pass() -> tuple[History, Epoch]:
        seconds, cider = time.monotonic() - started, fmean(cider_of_each(captioner, examples[1]))
        best = Epoch(epoch=1, validation_cider=cider, seconds=seconds)
        return History(seconds=seconds, epochs=[best], stopped_by="nothing_to_learn"), best

    device = "cpu"
    if model.kind.is_neural:
        from linernotes.models.captioners.neural import LearningModel, NeuralModel
        from linernotes.models.training.checkpoints import save_best
        from linernotes.models.training.loop import Training

        assert isinstance(captioner, NeuralModel)
        device = captioner.device.type
        if isinstance(captioner, LearningModel):
            history, best = Training(captioner, folder, *examples, options.resolved(model.kind)).run()
        else:
            history, best = in_one_pass()
            save_best(folder, captioner.network, best)
        # safetensors lets only the owner read, which would keep others out of a shared home.
        shutil.copymode(folder / RECIPE_FILE, folder / WEIGHTS_FILE)
    else:
        history, best = in_one_pass()
    return TrainingResult(history=history, best=best, device=device, modalities=captioner.recipe.modalities)
