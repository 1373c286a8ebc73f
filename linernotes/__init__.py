"""The Python API of Linernotes. These names are all of it; the other packages are internal."""

# ruff: noqa: E402
from linernotes.name_clashes import settle as _settle

_settle()

from linernotes.feature_store import FeatureStore
from linernotes.training_data import TrainingData
from warehouse.errors import LinernotesError

__all__ = ["FeatureStore", "LinernotesError", "TrainingData"]
