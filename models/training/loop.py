"""The training loop: seeded, stopped early or by the clock, and resumable after a kill."""

import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from linernotes.features.dataset.training_set import Example
from linernotes.models.captioners.neural import LearningModel
from linernotes.models.training.checkpoints import Checkpoints, save_best
from linernotes.models.training.learner import Learner
from linernotes.models.training.records import Epoch, History
from linernotes.models.training.validation import cider_of_each
from linernotes.runtime.progress import progress
from linernotes.settings.models import TrainingOptions

log = logging.getLogger("linernotes")

# The state that resumes is gigabytes, so it is saved after this many times what the last save took.
_WORK_PER_SAVE = 20
_FIRST_SAVE_SECONDS = 60.0


class Training:
    def __init__(
        self,
        captioner: LearningModel,
        folder: Path,
        train: Sequence[Example],
        validation: Sequence[Example],
        options: TrainingOptions,
    ) -> None:
        self.captioner, self.folder, self.options = captioner, folder, options
        self.train, self.validation = train, validation
        self.steps_per_epoch = math.ceil(len(train) / options.batch_size)
        self.learner = Learner(captioner, options)
        self.checkpoints = Checkpoints(folder, captioner.network, self.learner.optimizer)
        self.history, self.best = self.checkpoints.restore()
        self.started = time.monotonic() - self.history.seconds

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def out_of_time(self) -> bool:
        return self.seconds >= self.options.max_minutes * 60

    def run(self) -> tuple[History, Epoch]:
        history = self.history
        if history.steps:
            log.info("Resuming training from step %d", history.steps)
        next_save, saved = self.seconds + _FIRST_SAVE_SECONDS, False
        with progress("Training", None, "steps") as bar:
            bar.update(history.steps)
            while not history.stopped_by:
                history.step_losses.append(self._step())
                history.steps += 1
                bar.total = self._expected_steps()
                bar.set_postfix_str(self._summary(), refresh=False)
                bar.update()
                if epoch_ended := history.steps % self.steps_per_epoch == 0 or self.out_of_time:
                    self._end_epoch()
                history.seconds = self.seconds
                if not history.stopped_by and (self.seconds >= next_save or (epoch_ended and not saved)):
                    self.checkpoints.save_state(history)
                    next_save, saved = self.seconds + _WORK_PER_SAVE * (self.seconds - history.seconds), True
        assert self.best is not None
        return history, self.best

    def _step(self) -> float:
        seed, size = self.options.seed, self.options.batch_size
        epoch, batch = divmod(self.history.steps, self.steps_per_epoch)
        order = np.random.default_rng([seed, epoch]).permutation(len(self.train))
        torch.manual_seed(int(np.random.default_rng([seed, epoch, batch]).integers(2**63)))
        return self.learner.step([self.train[index] for index in order[batch * size : (batch + 1) * size]])

    def _end_epoch(self) -> None:
        history = self.history
        epoch = Epoch(
            epoch=len(history.epochs) + 1,
            train_loss=fmean(history.step_losses),
            validation_loss=self._validation_loss(),
            validation_cider=fmean(cider_of_each(self.captioner, self.validation)),
            seconds=self.seconds,
        )
        history.epochs.append(epoch)
        history.step_losses = []
        if self.best is None or epoch.merit > self.best.merit:
            self.best = epoch
            save_best(self.folder, self.captioner.network, epoch)
        if epoch.epoch - self.best.epoch >= self.options.patience:
            history.stopped_by = "patience"
        elif self.out_of_time:
            history.stopped_by = "max_minutes"
        elif epoch.epoch >= self.options.max_epochs:
            history.stopped_by = "max_epochs"

    @torch.no_grad()
    def _validation_loss(self) -> float:
        examples, size = self.validation, self.options.batch_size
        self.captioner.network.eval()
        batches = [self.captioner.loss(examples[at : at + size]) for at in range(0, len(examples), size)]
        return fmean([mean.item() for mean, _ in batches], weights=[tokens for _, tokens in batches])

    def _expected_steps(self) -> int:
        done = self.history.steps
        in_time = int(done * self.options.max_minutes * 60 / self.seconds)
        return max(done, min(in_time, self.options.max_epochs * self.steps_per_epoch))

    def _summary(self) -> str:
        best = f", best so far epoch {self.best.epoch}" if self.best else ""
        return (
            f"epoch {len(self.history.epochs) + 1}, loss {fmean(self.history.step_losses):.2f}{best}, "
            f"{self.seconds / 60:.1f} of {self.options.max_minutes:g} min"
        )
