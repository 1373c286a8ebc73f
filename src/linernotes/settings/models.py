"""The settings of the captioner, its training, its scores and the comparison."""

from typing import Annotated, Literal, Self

from pydantic import Field

from linernotes.settings.model_kinds import KINDS, Kind, kind_of
from linernotes.settings.section import Options, plugin_or

OPEN_TO_MODEL = ("patience", "batch_size", "learning_rate")
ModelName = Annotated[str, plugin_or(*KINDS)]


class ModelOptions(Options):
    """The captioner."""

    name: ModelName = "linernotes"
    """linernotes; llm, with the section [llm]; playntell; a baseline (rule, nn, muscaps, dohrnn, dohtra);
    an ablation (playntell-audio, playntell-artist, playntell-rand-init); or your own, package.module:Name."""
    decoder: str = ""
    """PlayNTell's GPT-2 model on Hugging Face, or an absolute path. If empty, openai-community/gpt2."""
    gate_threshold: float = Field(default=0.2, ge=0, lt=0.5)
    """PlayNTell's tau, for the SRAU gate."""
    beam_width: int = Field(default=3, ge=1, le=32)
    """Captions that PlayNTell and the baselines keep at each step of decoding."""
    max_caption_tokens: int = Field(default=80, ge=4, le=512)
    """Longer captions are cut, in training and in decoding."""

    @property
    def kind(self) -> Kind:
        return kind_of(self.name)

    def resolved(self) -> Self:
        """These options with the decoder that is really used, which for a baseline is none."""
        return self.model_copy(update={"decoder": self.kind.decoder and (self.decoder or self.kind.decoder)})


class TrainingOptions(Options):
    """Training keeps the best epoch. Changing a setting, but for the last two, trains a new model."""

    max_minutes: float = Field(default=30, gt=0)
    """The time budget. The step and the validation that are under way are finished."""
    max_epochs: int = Field(default=200, ge=1)
    """The most passes over the training playlists."""
    patience: int = Field(default=0, ge=0)
    """Stop after this many epochs without a better one. 0 takes the model's own."""
    batch_size: int = Field(default=0, ge=0)
    """Playlists per step. 0 takes the model's own."""
    learning_rate: float = Field(default=0, ge=0)
    """AdamW's step size. 0 takes the model's own."""
    seed: int = Field(default=0, ge=0)
    """Seeds the new weights, the order of the batches and dropout."""
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """auto takes a CUDA GPU if there is one."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """Of the matrix products in training. auto times both on the first batch, and takes the quicker."""

    def resolved(self, kind: Kind) -> Self:
        return self.model_copy(
            update={name: getattr(self, name) or getattr(kind, name) for name in OPEN_TO_MODEL}
        )


def run_settings(model: ModelOptions, training: TrainingOptions, whole: bool = True) -> dict[str, object]:
    """The settings that tell one run from another.

    A model is not trained again for having moved to other hardware. A run's id leaves the defaults out, so
    that a setting which a later release adds changes none.
    """
    return {
        "model": model.model_dump(exclude_defaults=not whole),
        "training": training.model_dump(exclude={"device", "precision"}, exclude_defaults=not whole),
    }


class ScoringOptions(Options):
    """How captions are scored."""

    markers: bool = False
    """Score <title> and <description> as words of the whole caption, as the paper did."""
    meteor: bool = True
    """METEOR needs Java and the extra `meteor`. Without them it is left out."""
    bertscore_model: str = "FacebookAI/roberta-large"
    """A name on Hugging Face, an absolute path, or empty for none. `score` and `compare` default to the
    paper's, a download of 1.4 GB. A run computes BERTScore only if you set this."""
    bertscore_layer: int = Field(default=0, ge=0)
    """The layer whose states are compared. 0 takes the usual one of a well-known model, else the last."""

    def for_runs(self) -> Self:
        """These options without BERTScore, unless its model was named."""
        is_named = "bertscore_model" in self.model_fields_set
        return self if is_named else self.model_copy(update={"bertscore_model": ""})


class ComparisonOptions(Options):
    """What `linernotes compare` trains. Other settings come from [model] and [training], but decoder,
    patience, batch_size and learning_rate apply only to the model that is named there."""

    models: tuple[ModelName, ...] = Field(
        default=tuple(name for name in KINDS if name != "llm"), min_length=1
    )
    """A model that has nothing to read in this home is left out. Add llm or package.module:Name to
    compare those too."""
    decoder: str = ""
    """A GPT-2 model for playntell and the ablations. If empty, each takes its own."""
    folds: int = Field(default=5, ge=3, le=20)
    """Playlists are dealt into this many folds by id. One tests, the next validates, the rest train."""
    tested_folds: int = Field(default=0, ge=0)
    """How many of the folds get their turn to test. 0 is all."""
    ablation_folds: int = Field(default=2, ge=0)
    """The same for the three ablations."""
    max_minutes: float = Field(default=10, gt=0)
    """Each model's time budget, per fold."""
