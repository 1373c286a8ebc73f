"""One step of gradient descent, in the precision that the hardware is fastest in."""

from collections.abc import Sequence

import torch

from linernotes.errors import LinernotesError
from linernotes.features.dataset.training_set import Example
from linernotes.models.captioners.neural import LearningModel
from linernotes.models.training.precision import is_quicker_in_bfloat16
from linernotes.settings.models import TrainingOptions

MAX_GRADIENT_NORM = 1.0


class Learner:
    """Takes the optimiser's steps. Weights, gradients and its state are float32 in any precision."""

    def __init__(self, captioner: LearningModel, options: TrainingOptions) -> None:
        self._captioner = captioner
        self._learned = [weights for weights in captioner.network.parameters() if weights.requires_grad]
        self.optimizer = torch.optim.AdamW(self._learned, options.learning_rate, fused=True)
        self._bfloat16 = None if options.precision == "auto" else options.precision == "bfloat16"

    def step(self, batch: Sequence[Example]) -> float:
        self._captioner.network.train()
        if self._bfloat16 is None:
            self._bfloat16 = is_quicker_in_bfloat16(self._captioner, batch)
        with torch.autocast(self._captioner.device.type, torch.bfloat16, enabled=self._bfloat16):
            loss, _ = self._captioner.loss(batch)
        if not loss.isfinite():
            raise LinernotesError("Training diverged: lower `learning_rate` under [training]")
        loss.backward()
        # The fused optimiser divides by `grad_scale` as it goes, which saves clipping its own pass.
        norm = torch.nn.utils.get_total_norm([each.grad for each in self._learned if each.grad is not None])
        self.optimizer.grad_scale = (norm / MAX_GRADIENT_NORM).clamp(min=1)  # type: ignore[attr-defined]
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item()
