"""The base of each section of the settings."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """A field's docstring becomes its comment in `linernotes.toml`."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)
