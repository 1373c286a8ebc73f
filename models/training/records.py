"""What training records in a model's folder. It can be read without torch."""

from pydantic import BaseModel


class Epoch(BaseModel):
    epoch: int
    train_loss: float | None = None
    validation_loss: float | None = None
    validation_cider: float | None = None
    seconds: float

    @property
    def merit(self) -> tuple[float, float]:
        """The key by which epochs are ranked: CIDEr, and then loss, since CIDEr starts at zero."""
        return self.validation_cider or 0, -(self.validation_loss or 0)


class History(BaseModel):
    """How far training has come. Randomness follows from `steps`, so no generator's state is kept."""

    steps: int = 0
    seconds: float = 0
    step_losses: list[float] = []
    epochs: list[Epoch] = []
    stopped_by: str | None = None


class TrainingResult(BaseModel):
    history: History
    best: Epoch
    device: str
    modalities: list[str]

    def summary(self) -> dict[str, object]:
        """The result as columns of the tables of runs."""
        return {
            "modalities": self.modalities,
            "device": self.device,
            "epochs": len(self.history.epochs),
            "best_epoch": self.best.epoch,
            "stopped_by": self.history.stopped_by,
            "seconds": self.history.seconds,
            "best_seconds": self.best.seconds,
            "validation_cider": self.best.validation_cider,
        }
