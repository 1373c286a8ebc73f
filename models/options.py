"""The settings of the captioner and its training."""

from typing import Literal

from pydantic import Field

from features.options import Options


class ModelOptions(Options):
    """The captioner. The defaults are the paper's."""

    name: Literal["playntell"] = "playntell"
    """The kind of model."""
    decoder: str = "openai-community/gpt2"
    """A GPT-2 model on Hugging Face, or an absolute path. distilbert/distilgpt2 is twice as fast."""
    gate_threshold: float = Field(default=0.2, ge=0, lt=0.5)
    """The SRAU gate's tau."""
    beam_width: int = Field(default=3, ge=1, le=32)
    """Captions kept at each step of decoding."""
    max_caption_tokens: int = Field(default=80, ge=4, le=512)
    """Longer captions are cut, in training and in decoding."""


class TrainingOptions(Options):
    """Training keeps the epoch with the best validation CIDEr. Changing a setting trains a new model."""

    max_minutes: float = Field(default=30, gt=0)
    """The time budget. The step and the validation that are under way are finished."""
    max_epochs: int = Field(default=200, ge=1)
    """The most passes over the training playlists."""
    patience: int = Field(default=40, ge=1)
    """Stop after this many epochs without a better one."""
    batch_size: int = Field(default=10, ge=1)
    """Playlists per step."""
    learning_rate: float = Field(default=1e-4, gt=0)
    """AdamW's step size."""
    seed: int = Field(default=0, ge=0)
    """Seeds the new weights, the order of the batches and dropout."""
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """auto takes a CUDA GPU if there is one."""
