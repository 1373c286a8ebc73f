import io

import numpy as np
import pytest
import soundfile

from linernotes.errors import LinernotesError
from linernotes.features.audio.decoding import decode
from linernotes.features.audio.msd_vgg.direct import DirectNetwork
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.msd_vgg.weights import load_weights
from linernotes.features.audio.streaming import Clip, embed_clips, file_clip
from linernotes.features.tags.words import tag_words
from tests.samples import SHARED, needs_shared, query, tone, write_tone

MUSIC = SHARED / "music"


@pytest.fixture(scope="module")
def encoder():
    return MsdVgg()


def outcome_of(content, encoder):
    [outcome] = embed_clips([Clip("clip", lambda: io.BytesIO(content))], encoder)
    return outcome


def wav(samples, rate=16_000):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="WAV", subtype="FLOAT")
    return file.getvalue()


@needs_shared
def test_patches_equal_musicnns_own(encoder):
    expected = np.load(MUSIC / "exact/patch_embeddings.npz")
    assert len(expected) == 4
    for name, patches in expected.items():
        with (MUSIC / f"exact/{name}.flac").open("rb") as file:
            np.testing.assert_allclose(encoder.embed_patches(decode(file)), patches, atol=1e-3, rtol=0)


@needs_shared
def test_vectors_from_mp3_agree_with_musicnns_own(encoder):
    """Every tenth clip. `benchmarks/audio_parity.py` does all 160."""
    reference = np.load(MUSIC / "msd_vgg_means.npz")
    clips = [file_clip(name, MUSIC / "clips" / name) for name in reference["clip"][::10]]
    for outcome, expected in zip(embed_clips(clips, encoder), reference["embedding"][::10], strict=True):
        assert (
            outcome.embedding @ expected / np.linalg.norm(outcome.embedding) / np.linalg.norm(expected)
            > 0.999
        )


@needs_shared
def test_tag_probabilities_and_their_names_are_musicnns_own(encoder, store):
    reference = np.load(MUSIC / "msd_vgg_means.npz")
    outcome = outcome_of((MUSIC / "clips" / reference["clip"][0]).read_bytes(), encoder)
    np.testing.assert_allclose(outcome.tag_probabilities, reference["tag_probabilities"][0], atol=1e-3)
    names = query(store, "SELECT tag, words FROM audio_tag_names ORDER BY position")
    assert names == [(name, tag_words(name)) for name in reference["tag_names"]]


@pytest.mark.parametrize(("seconds", "patches"), [(3, 1), (7, 2), (45, 10)])
def test_a_clip_is_embedded_from_the_patches_of_its_first_30_seconds(encoder, seconds, patches):
    assert encoder.embed_patches(decode(io.BytesIO(wav(tone(seconds))))).shape == (patches, 256)


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"", "undecodable"),
        (b"<html>Not found</html>" * 99, "undecodable"),
        (b"ffconcat version 1.0\nfile other.wav\n", "undecodable"),
        (wav(tone(4) * np.nan), "undecodable"),
        (wav(tone(4) * 1e30), "undecodable"),
        (wav(tone(2.9)), "too_short"),
        (wav(tone(4) * 0), "silent"),
    ],
    ids=["empty", "html", "playlist", "nan", "overflow", "short", "silence"],
)
def test_bad_audio_gets_a_status_and_no_vector(encoder, content, status):
    outcome = outcome_of(content, encoder)
    assert (outcome.status, outcome.embedding is not None) == (status, status == "ok")


def test_the_number_of_workers_changes_no_vector(encoder, tmp_path):
    clips = [file_clip(str(n), write_tone(tmp_path / f"{n}.wav", frequency=100 * n + 100)) for n in range(9)]
    alone, together = ([outcome.embedding for outcome in embed_clips(clips, encoder, n)] for n in (1, 3))
    np.testing.assert_array_equal(alone, together)
    assert not np.allclose(alone[0], alone[8])


def test_winograd_equals_the_direct_network_and_bfloat16_stays_close(encoder):
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 150_000).astype(np.float32)
    waveform = noise * np.linspace(0, 1, len(noise), dtype=np.float32) ** 4 + tone(10)[: len(noise)]
    ours = encoder.embed_patches(waveform)
    np.testing.assert_allclose(
        ours, DirectNetwork(load_weights(None))(encoder.patches(waveform)), atol=2e-4, rtol=0
    )
    rounding = MsdVgg(bfloat16=True)
    rounded = rounding.embed_patches(waveform)
    assert rounding.version != encoder.version and 1e-3 < np.abs(rounded - ours).max() < 0.1


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "other.whl").write_bytes(b"other")
    with pytest.raises(LinernotesError, match="SHA-256"):
        MsdVgg(tmp_path / "other.whl").load()
