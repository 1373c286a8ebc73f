"""A joint space for music and text: one linear projection on each, trained by symmetric InfoNCE."""

import numpy as np
import torch
from torch import Tensor, nn

_DIMENSIONS = 128
_TEMPERATURE = 0.07
_LEARNING_RATE = 1.5e-4
_BATCH = 32
_EPOCHS = 100
_PATIENCE = 10
_VALIDATION_SHARE = 0.25


class DualEncoder(nn.Module):
    def __init__(self, music_dimensions: int, text_dimensions: int) -> None:
        super().__init__()
        self.music = nn.Linear(music_dimensions, _DIMENSIONS, bias=False)
        self.text = nn.Linear(text_dimensions, _DIMENSIONS, bias=False)

    def forward(self, music: Tensor, text: Tensor) -> tuple[Tensor, Tensor]:
        return nn.functional.normalize(self.music(music)), nn.functional.normalize(self.text(text))

    def loss(self, music: Tensor, text: Tensor) -> Tensor:
        music, text = self(music, text)
        logits, own = music @ text.T / _TEMPERATURE, torch.arange(len(music))
        return (nn.functional.cross_entropy(logits, own) + nn.functional.cross_entropy(logits.T, own)) / 2


def project(
    music: np.ndarray, text: np.ndarray, train: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Trains a dual encoder on the rows `train`, and returns every row's unit music and text vectors."""
    torch.manual_seed(seed)
    sounds, words = (torch.tensor(side, dtype=torch.float32) for side in (music, text))
    model = DualEncoder(sounds.shape[1], words.shape[1])
    optimizer = torch.optim.Adam(model.parameters(), _LEARNING_RATE, fused=True)
    shuffled = torch.from_numpy(train)[torch.randperm(len(train))]
    validation, learned = shuffled.tensor_split([round(_VALIDATION_SHARE * len(train))])
    best, best_epoch, kept = torch.inf, 0, model.state_dict()
    for epoch in range(_EPOCHS):
        for batch in learned[torch.randperm(len(learned))].split(_BATCH):
            optimizer.zero_grad()
            model.loss(sounds[batch], words[batch]).backward()
            optimizer.step()
        with torch.no_grad():
            loss = sum(
                len(rows) * model.loss(sounds[rows], words[rows]).item() for rows in validation.split(_BATCH)
            )
        if loss < best:
            best, best_epoch, kept = loss, epoch, {name: w.clone() for name, w in model.state_dict().items()}
        elif epoch - best_epoch >= _PATIENCE:
            break
    model.load_state_dict(kept)
    with torch.no_grad():
        sounds, words = model(sounds, words)
    return sounds.numpy(), words.numpy()
