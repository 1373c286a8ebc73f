"""A user's code that fails on the clips that last 4 s."""

import numpy as np

RUBBISH = {"vector": None, "values": None}
"""What to return for those clips. An exception is raised."""


def _unless_four_seconds(waveform, kind, usual):
    if len(waveform) != 64_000:
        return usual
    if isinstance(RUBBISH[kind], BaseException):
        raise RUBBISH[kind]
    return RUBBISH[kind]


def length(waveform, sample_rate):
    waveform[:] = 0
    return _unless_four_seconds(waveform, "values", {"seconds": len(waveform) / sample_rate})


class Picky:
    def embed(self, waveform):
        return _unless_four_seconds(waveform, "vector", np.ones(4))
