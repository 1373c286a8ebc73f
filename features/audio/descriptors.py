"""Named numbers about a clip: our five, and those of a user's own functions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from linernotes.errors import LinernotesError
from linernotes.features.audio.decoding import SAMPLE_RATE, Sound
from linernotes.runtime.plugins import load_plugin, plugin_version, raised

_MOST_VALUES, _LONGEST_NAME = 1000, 100


@dataclass(frozen=True)
class Descriptor:
    name: str
    provider: str
    """As in `track_values`. A user's function has its name and version there."""


OURS = Descriptor("audio", "audio")


@dataclass(frozen=True)
class Description:
    """What one descriptor made of one clip."""

    descriptor: Descriptor
    values: Mapping[str, float] = field(default_factory=dict)
    fault: str | None = None


def chosen_descriptors(names: Sequence[str]) -> list[Descriptor]:
    """The built-in descriptor, and those that `descriptors` under [audio] names."""
    for name in names:
        if not callable(load_plugin(name)):
            raise LinernotesError(f"{name}, of `descriptors` under [audio], is not a function")
    return [OURS, *(Descriptor(name, plugin_version(name)) for name in dict.fromkeys(names))]


def describe(descriptor: Descriptor, sound: Sound) -> Description:
    if descriptor == OURS:
        from linernotes.features.audio.measures import measure

        with np.errstate(all="ignore"):
            measured = measure(sound)
        return Description(OURS, {name: value for name, value in measured.items() if math.isfinite(value)})
    function = load_plugin(descriptor.name)
    try:
        given = function(sound.waveform.copy(), SAMPLE_RATE)
        if fault := _fault(given):
            return Description(descriptor, fault=f"{descriptor.name} returned {fault}")
        return Description(descriptor, {str(name): float(n) for name, n in given.items() if n is not None})
    except (Exception, SystemExit) as error:
        return Description(descriptor, fault=raised(descriptor.name, error))


def _fault(given: object) -> str | None:
    if not isinstance(given, Mapping):
        return f"a {type(given).__name__}, not a mapping of names to numbers"
    if len(given) > _MOST_VALUES:
        return f"more than {_MOST_VALUES} values"
    for name, value in given.items():
        if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= _LONGEST_NAME):
            return f"a name that is not a short text: {name!r:.40}"
        if value is not None and not (isinstance(value, Real | np.bool_) and math.isfinite(value)):
            return f"no finite number for {name}"
    return None
