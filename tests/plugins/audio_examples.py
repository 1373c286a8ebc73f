"""A descriptor and an audio encoder, as a user would write them."""

import numpy as np


def brightness(waveform, sample_rate):
    power = np.abs(np.fft.rfft(waveform)) ** 2
    hertz = np.fft.rfftfreq(len(waveform), 1 / sample_rate)
    return {"brightness": (hertz * power).sum() / power.sum()}


class Spectrum:
    version = "1"

    def embed(self, waveform):  # mono, at 16 kHz
        power = np.abs(np.fft.rfft(waveform)) ** 2
        return np.log1p([band.mean() for band in np.array_split(power, 32)])
