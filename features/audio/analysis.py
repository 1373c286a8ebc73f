"""All that is computed from one clip, here or on a Ray worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from linernotes.features.audio.decoding import Sound, UnusableAudio, decode_sound
from linernotes.features.audio.descriptors import OURS, Description, Descriptor, describe
from linernotes.features.audio.interface import AudioEncoder


@dataclass(frozen=True)
class Outcome:
    key: str
    status: str
    detail: str | None = None
    embedding: np.ndarray | None = None
    tag_probabilities: np.ndarray | None = None
    descriptions: Sequence[Description] = ()


def analyse(
    encoder: AudioEncoder | None, descriptors: Sequence[Descriptor], key: str, audio: Sound | BinaryIO
) -> Outcome:
    """Decodes, embeds and describes a clip. Raises `UnusableAudio`."""
    sound = audio if isinstance(audio, Sound) else decode_sound(audio, OURS in descriptors)
    vector = tags = None
    if encoder:
        with np.errstate(over="ignore", invalid="ignore"):
            embedding = encoder.embed(sound.waveform)
        vector, tags = embedding.vector, embedding.tag_probabilities
        if not np.isfinite(vector).all():
            raise UnusableAudio("undecodable", "its samples are far outside the range of sound")
    descriptions = [describe(descriptor, sound) for descriptor in descriptors]
    faults = "\n".join(each.fault for each in descriptions if each.fault) or None
    return Outcome(key, "ok", faults, vector, tags, descriptions)
