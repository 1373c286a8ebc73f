"""The Python API of Linernotes. These names are all of it; the modules inside are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from linernotes.errors import LinernotesError

if TYPE_CHECKING:
    from linernotes.captioner import Captioner
    from linernotes.feature_store import FeatureStore
    from linernotes.pipelines.defs.graph import dagster_definitions
    from linernotes.training_data import TrainingData

__all__ = ["Captioner", "FeatureStore", "LinernotesError", "TrainingData", "dagster_definitions"]

# Each is imported on first use, since the command line starts here too and must start quickly.
_MODULES = {
    "Captioner": "captioner",
    "FeatureStore": "feature_store",
    "TrainingData": "training_data",
    "dagster_definitions": "pipelines.defs.graph",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'linernotes' has no attribute {name!r}")
    return getattr(import_module(f"linernotes.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
