"""All that is computed from one decoded clip, here or on a Ray worker."""

from collections.abc import Sequence
from dataclasses import dataclass

from linernotes.features.audio.decoding import Sound
from linernotes.features.audio.descriptors import Description, Descriptor, describe
from linernotes.features.audio.interface import AudioEncoder, Embedding, embed_waveform


@dataclass(frozen=True)
class Analysis:
    embedding: Embedding | None
    descriptions: Sequence[Description]


def analyse(sound: Sound, encoder: AudioEncoder | None, descriptors: Sequence[Descriptor]) -> Analysis:
    embedding = embed_waveform(encoder, sound.waveform) if encoder else None
    return Analysis(embedding, [describe(descriptor, sound) for descriptor in descriptors])
