import io
import os
import platform
import subprocess
import sys

import av
import numpy as np
import pytest
import soundfile

from linernotes.errors import LinernotesError
from linernotes.features.audio.decoding import decode, open_container
from linernotes.features.audio.mp3_previews import preview_channels
from linernotes.features.audio.msd_vgg import products
from linernotes.features.audio.msd_vgg.direct import DirectNetwork
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.msd_vgg.instructions import IS_SUPPORTED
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


def test_winograd_equals_the_direct_network_and_the_fast_mode_stays_close(encoder):
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 150_000).astype(np.float32)
    waveform = noise * np.linspace(0, 1, len(noise), dtype=np.float32) ** 4 + tone(10)[: len(noise)]
    ours = encoder.embed_patches(waveform)
    np.testing.assert_allclose(
        ours, DirectNetwork(load_weights(None))(encoder.patches(waveform)), atol=2e-4, rtol=0
    )
    rounding = MsdVgg(fast=True)
    rounded = rounding.embed_patches(waveform)
    assert rounding.version != encoder.version and np.abs(rounded - ours).max() < 0.1
    assert rounding.version == "msd-vgg-bf16@2a4cecca"  # so that the first release's vectors stay in use


def test_each_arithmetic_has_one_version_on_any_hardware(monkeypatch):
    assert MsdVgg(device="cuda").version == MsdVgg().version
    assert MsdVgg(device="cuda", fast=True).version not in (MsdVgg().version, MsdVgg(fast=True).version)

    normal = np.random.default_rng(0).standard_normal
    kernel, tiles = normal((36, 128, 128), np.float32), normal((6, 36, 128), np.float32)
    products.product_with(kernel, True)(usual := tiles.copy())
    monkeypatch.setattr(products, "IS_SUPPORTED", False)
    products.product_with(kernel, True)(without_avx2 := tiles.copy())
    products.product_with(kernel, False)(exact := tiles.copy())
    assert np.abs(without_avx2 - usual).mean() < np.abs(exact - usual).mean() / 20

    weights, patches = load_weights(None), normal((1, 187, 96), np.float32)
    monkeypatch.setattr("linernotes.features.audio.msd_vgg.direct.has_bfloat16", lambda _: False)
    gap = np.abs(DirectNetwork(weights, bfloat16=True)(patches) - DirectNetwork(weights)(patches)).max()
    assert 1e-3 < gap < 0.5


@pytest.mark.parametrize("features", ["+avx,+avx2,+fma", ""], ids=["avx2", "neither"])
def test_a_cpu_with_fewer_instructions_gives_the_same_products(features, tmp_path):
    if platform.machine() != "x86_64" or not IS_SUPPORTED:
        pytest.skip("needs AVX2")
    program = """
import numpy as np
from linernotes.features.audio.msd_vgg.products import product_with
normal = np.random.default_rng(0).standard_normal
kernel, tiles = normal((36, 128, 128), np.float32), normal((6, 36, 128), np.float32)
kernel[0], tiles[0, 0], tiles[1] = 1, 1, 0  # the largest sum, and no value to scale by
for in_integers, error in (False, 1e-4), (True, 0.05):
    product_with(kernel, in_integers)(ours := tiles.copy())
    np.testing.assert_allclose(ours, np.einsum("tpc,pco->tpo", tiles, kernel), atol=error)"""
    cpu = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-I", "-c", program], env=os.environ | cpu, check=True)


def mp3(seconds, rate=44_100, **options):
    file, noise = (
        io.BytesIO(),
        np.random.default_rng(0).normal(0, 0.1, (2, seconds * rate)).astype(np.float32),
    )
    with av.open(file, "w", format="mp3", options=options) as output:
        stream = output.add_stream("libmp3lame", rate=rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(noise, "fltp", "stereo")
        frame.rate = rate
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def test_an_mp3_gives_the_same_samples_whichever_decoder_takes_it(monkeypatch):
    whole = mp3(4)
    files = [
        whole,
        mp3(4, 22_050),
        mp3(4, write_xing="0"),
        whole[:-9000],
        whole + whole,
        whole + mp3(2, 32_000),
    ]
    with open_container(file := io.BytesIO(whole)) as container:
        assert preview_channels(container, file).shape == (2, 4 * 44_100)
    ours = [decode(io.BytesIO(each)) for each in files]
    monkeypatch.setattr("linernotes.features.audio.decoding.preview_channels", lambda *_: None)
    for each, waveform in zip(files, ours, strict=True):
        np.testing.assert_allclose(waveform, decode(io.BytesIO(each)), atol=1e-4)


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "other.whl").write_bytes(b"other")
    with pytest.raises(LinernotesError, match="SHA-256"):
        MsdVgg(tmp_path / "other.whl").load()
