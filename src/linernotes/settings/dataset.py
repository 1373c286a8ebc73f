"""The settings of the dataset."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from linernotes.settings.section import Options


class DatasetOptions(Options):
    """Which playlists are learned from."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # Deezer's editors are numbers

    lower_percentile: float = Field(default=5, ge=0, le=100)
    """Per source, drop playlists whose track count is below this percentile."""
    upper_percentile: float = Field(default=95, ge=0, le=100)
    """Per source, drop playlists whose track count or caption length is above this percentile."""
    validation_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of playlists that picks the best epoch."""
    test_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of playlists that is scored."""
    seed: int = 0
    """Seeds the hash of a playlist's id that decides its split."""
    test_only_sources: tuple[str, ...] = ("spotify",)
    """Sources that never train. They make up the external test set."""
    held_out_editors: tuple[str, ...] = ()
    """Owners whose playlists never train. They make up the test set unseen_editors."""
    held_out_editor_share: float = Field(default=0, ge=0, lt=1)
    """Also hold out about this share of all owners, by a seeded hash of their names."""

    @model_validator(mode="after")
    def _leave_something_to_train_on(self) -> Self:
        if self.lower_percentile > self.upper_percentile:
            raise ValueError("lower_percentile is above upper_percentile")
        if self.validation_share + self.test_share >= 1:
            raise ValueError("validation_share and test_share leave nothing to train on")
        return self
