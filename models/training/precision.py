"""Finds out whether training is quicker in bfloat16. On some CPUs that have it, it is much slower."""

import logging
import platform
import time
from collections.abc import Sequence
from contextlib import suppress

import torch

from linernotes.features.dataset.training_set import Example
from linernotes.models.captioners.neural import LearningModel
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.downloads import cache_folder
from linernotes.runtime.hardware import has_bfloat16

log = logging.getLogger("linernotes")

_CLEARLY_QUICKER = 0.85  # of float32's time. A closer result may be noise


def is_quicker_in_bfloat16(model: LearningModel, batch: Sequence[Example]) -> bool:
    """Whether a training step is clearly quicker in bfloat16.

    The answer is cached per machine and model, so that a seed gives the same weights each time.
    """
    # The baselines are small, and their recurrent layers lack bfloat16 on some hardware.
    if not (model.recipe.options.decoder and has_bfloat16(model.device)):
        return False
    hardware = torch.cuda.get_device_name() if model.device.type == "cuda" else torch.cpu.get_capabilities()
    setting = (platform.node(), str(hardware), torch.__version__, torch.get_num_threads())
    file = cache_folder() / f"precision-{digest(setting, model.recipe.options.decoder, len(batch))}.txt"
    if not file.exists():
        share = _share_of_time(model, batch)
        log.info("Training in bfloat16 takes %.2f of float32's time on this machine", share)
        with suppress(OSError):
            write_atomically(file, "bfloat16" if share < _CLEARLY_QUICKER else "float32")
        return share < _CLEARLY_QUICKER
    return file.read_bytes() == b"bfloat16"


def _share_of_time(model: LearningModel, batch: Sequence[Example]) -> float:
    """The time of a step in bfloat16, as a share of that in float32.

    The timed batches differ in size, as in training, because each new size has a cost of its own.
    """
    with torch.random.fork_rng([model.device] if model.device.type == "cuda" else []):
        _, *timed = (
            [_seconds(model, examples, bfloat16) for bfloat16 in (True, False)]
            for examples in (batch[:1], batch[1:] or batch, batch)
        )
    return max(rounded / exact for rounded, exact in timed)


def _seconds(model: LearningModel, batch: Sequence[Example], bfloat16: bool) -> float:
    started = time.perf_counter()
    with torch.autocast(model.device.type, torch.bfloat16, enabled=bfloat16):
        loss, _ = model.loss(batch)
    loss.backward()
    loss.item()  # waits for a GPU
    model.network.zero_grad()
    return time.perf_counter() - started
