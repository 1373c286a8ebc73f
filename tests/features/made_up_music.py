"""Synthetic music of a known tempo and key."""

import io

import numpy as np
import soundfile

from linernotes.features.audio.decoding import decode_sound
from linernotes.features.audio.measures import measure

SCALES = {1: [0, 2, 4, 5, 7, 9, 11], 0: [0, 2, 3, 5, 7, 8, 10]}
PROGRESSIONS = [(0, 3, 4, 0), (0, 5, 3, 4), (0, 4, 0, 3)]


def music(tempo, key, mode, seconds=20, rate=16_000, drums=True, seed=0):
    """A chord to a bar, a bass on each beat, a random tune, and a rock beat."""
    rng, beat = np.random.default_rng(seed), 60 / tempo
    out, progression = np.zeros(int((seconds + 6) * rate)), PROGRESSIONS[seed % 3]

    def play(at, length, decay, shape):
        t = np.arange(int(length * rate)) / rate
        out[int(at * rate) :][: len(t)] += shape(t) * np.exp(-decay * t) * np.minimum(1, (length - t) * 50)

    def note(degree, octave, level):
        pitch = 12 * (octave + 1 + degree // 7) + key + SCALES[mode][degree % 7]
        hertz = 440 * 2 ** ((pitch - 69) / 12)
        return lambda t: level * sum(np.sin(2 * np.pi * hertz * k * t) / k**1.5 for k in (1, 2, 3, 4))

    for count in range(int(seconds / beat)):
        at, root = count * beat, progression[count // 4 % 4]
        for step in (0, 2, 4) if count % 4 == 0 else ():
            play(at, 4 * beat, 0.7, note(root + step, 3, 0.3))
        play(at, beat, 4, note(root, 2, 0.4))
        play(at, beat, 5, note(root + rng.choice([0, 1, 2, 4]), 4, 0.25))
        if drums and count % 2:
            play(at, 0.15, 30, lambda t: 0.6 * rng.normal(size=len(t)))
        elif drums:
            play(at, 0.2, 20, lambda t: np.sin(2 * np.pi * (50 * t + 3 * (1 - np.exp(-40 * t)))))
        for half in (0, 0.5) if drums else ():
            play(at + half * beat, 0.05, 90, lambda t: 0.08 * np.diff(rng.normal(size=len(t) + 1)))
    return (0.8 * out / np.abs(out).max())[: seconds * rate]


def measured(samples, rate=16_000):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, "FLOAT", format="WAV")
    file.seek(0)
    return measure(decode_sound(file))
