"""Tempo, key, mode, loudness and energy."""

import numpy as np
import pytest

from tests.features.made_up_music import measured, music
from tests.samples import tone


@pytest.mark.parametrize(
    ("tempo", "key", "mode", "drums"),
    [(88, 9, 0, True), (128, 0, 1, True), (151, 6, 1, True), (103, 3, 0, False)],
)
def test_synthetic_music_has_its_tempo_and_key(tempo, key, mode, drums):
    values = measured(music(tempo, key, mode, seconds=12, drums=drums))
    assert (values["tempo"], values["key"], values["mode"]) == (pytest.approx(tempo, rel=0.01), key, mode)


def test_what_cannot_be_measured_is_left_out():
    noise = np.random.default_rng(0).normal(0, 0.1, 160_000)
    assert set(measured(noise)) == set(measured(tone(10))) == {"loudness", "energy"}
    assert set(measured(tone(1))) == {"loudness"}
    assert not measured(tone(0.2))


@pytest.mark.parametrize("rate", [22_050, 48_000, 96_000])
@pytest.mark.parametrize(
    ("gains", "lufs"), [([1], -9.03), ([1, 0], -9.03), ([1, 1], -6.02), ([1, -1], -6.02)]
)
def test_loudness_is_the_standards_on_the_real_channels(rate, gains, lufs):
    """BS.1770: a sine of 997 Hz at full scale in one channel is -3.01 LUFS. This one is at half."""
    assert measured(np.outer(tone(3, 997, rate), gains), rate)["loudness"] == pytest.approx(lufs, abs=0.1)


def test_loudness_counts_treble_that_the_encoder_never_hears():
    both = 0.01 * tone(3, 997, 48_000) + tone(3, 12_000, 48_000)
    assert measured(both, 48_000)["loudness"] == pytest.approx(-5.68, abs=0.1)


def test_loudness_passes_over_silence_and_quiet_stretches():
    samples = np.concatenate([np.zeros(16_000 * 50), tone(15, 997), 0.01 * tone(15, 997), tone(5, 997) * 2])
    assert measured(samples)["loudness"] == pytest.approx(-9.03, abs=0.2)


def test_energy_rises_with_drums_and_with_loudness():
    gentle, driving = music(80, 0, 1, seconds=6, drums=False), music(150, 0, 1, seconds=6)
    energies = [measured(each)["energy"] for each in (gentle, driving, np.tanh(20 * driving))]
    assert 0 < energies[0] < 0.2 and energies[0] < energies[1] < 0.75 < energies[2] < 1
