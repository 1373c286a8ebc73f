"""Audio as people keep it: tagged, with cover art, and under any name."""

import base64
import io
import os
import struct

import av
import numpy as np
import pyarrow.parquet as pq
import pytest
import soundfile

from linernotes.features.audio.decoding import UnusableAudio, decode
from tests.samples import tone

FILES = {
    "01 - AC⁄DC's [live] 100%.MP3": ("mp3", "libmp3lame", 44_100, "stereo"),
    "-방탄소년단 #1?.m4a": ("mp4", "aac", 48_000, "stereo"),
    "concat:!!!.flac": ("flac", "flac", 96_000, "5.1"),
    "Beyonce\u0301 🎵.ogg": ("ogg", "libopus", 48_000, "mono"),
    " two  spaces .wav": ("wav", "pcm_s16le", 8_000, "mono"),
    os.fsdecode(b"caf\xe9.wav"): ("wav", "pcm_s24le", 192_000, "7.1"),
    "really a flac.mp3": ("flac", "flac", 11_025, "mono"),
}


def add_cover(output):
    """Ogg keeps a picture among its comments, the others but WAV in a stream of its own."""
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 64, 64, "rgb24"
    noise = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    picture = av.VideoFrame.from_ndarray(noise)
    if output.format.name == "ogg":
        png = b"".join(map(bytes, [*encoder.encode(picture), *encoder.encode(None)]))
        block = struct.pack(">II9s6I", 3, 9, b"image/png", 0, 64, 64, 24, 0, len(png)) + png
        output.metadata["METADATA_BLOCK_PICTURE"] = base64.b64encode(block).decode()
    elif output.format.name != "wav":
        stream = output.add_stream("png", width=64, height=64, pix_fmt="rgb24")
        stream.disposition = av.stream.Disposition.attached_pic
        return [*stream.encode(picture), *stream.encode(None)]
    return []


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("music")
    for name, (container, codec, rate, layout) in FILES.items():
        with (folder / name).open("wb") as file, av.open(file, "w", format=container) as output:
            output.metadata["artist"] = "방탄소년단"
            stream = output.add_stream(codec, rate=rate, layout=layout)
            cover = add_cover(output)
            samples = np.repeat(tone(4, rate=rate), stream.channels)[None]
            frame = av.AudioFrame.from_ndarray(samples, "flt", layout)
            frame.sample_rate = rate
            output.mux([*cover, *stream.encode(frame), *stream.encode(None)])
    return folder


@pytest.mark.parametrize("name", FILES, ids=ascii)
def test_every_format_decodes_to_the_same_sound(folder, name):
    with (folder / name).open("rb") as file:
        with av.open(file) as container:
            assert len(container.streams.video) == (container.format.name != "wav")
        file.seek(0)
        waveform = decode(file)
    assert len(waveform) == pytest.approx(64_000, abs=1500)
    assert np.abs(np.fft.rfft(waveform[16_000:32_000])).argmax() == 440
    assert waveform[16_000:32_000].std() == pytest.approx(0.5 / 2**0.5, rel=0.1)


def test_every_file_embeds_whatever_its_name(folder, cli, tmp_path):
    assert not cli("embed", folder, "--out", tmp_path / "out.parquet").stderr.count("Skipped")
    assert pq.read_table(tmp_path / "out.parquet").num_rows == len(FILES)


@pytest.mark.slow
def test_a_folder_of_them_is_captioned(folder, trained):
    result = trained("caption", folder)
    assert len(result.stdout.splitlines()) == 3 and "Skipped" not in result.stderr


def test_a_tag_that_is_not_utf8_does_not_hide_the_audio():
    with soundfile.SoundFile(file := io.BytesIO(), "w", 16_000, 1, format="WAV") as wave:
        wave.title = "Cafe!"
        wave.write(tone(4))
    assert len(decode(io.BytesIO(file.getvalue().replace(b"Cafe!", b"Caf\xe9!")))) == 64_000


def wave(samples):
    soundfile.write(file := io.BytesIO(), samples, 16_000, format="WAV")
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("samples", [np.zeros(80_000), np.full(80_000, 0.1), tone(40) / 10_000])
def test_silence_has_no_waveform(samples):
    with pytest.raises(UnusableAudio) as error:
        decode(wave(samples))
    assert error.value.status == "silent"


@pytest.mark.parametrize(
    ("silence", "sound", "kept"), [(1, 40, 1), (5, 25, 5), (5, 40, 0), (25, 5, 0), (70, 40, 0)]
)
def test_a_silent_start_is_passed_over_but_a_preview_stays_whole(silence, sound, kept):
    waveform = decode(wave(np.concatenate([np.zeros(16_000 * silence), tone(sound)])))
    assert np.flatnonzero(waveform)[0] == pytest.approx(16_000 * kept, abs=2)
    assert len(waveform) == pytest.approx(16_000 * min(30, kept + sound), abs=2)


def test_channels_that_cancel_are_heard():
    assert decode(wave(np.stack([tone(), -tone()], axis=1))).std() == pytest.approx(tone().std(), rel=0.01)


def test_a_file_whose_rate_and_channels_change_midway_is_decoded_whole():
    parts = []
    for rate, channels in ((22_050, 1), (44_100, 2)):
        soundfile.write(
            file := io.BytesIO(), np.tile(tone(3, rate=rate)[:, None], channels), rate, format="MP3"
        )
        parts.append(file.getvalue())
    waveform = decode(io.BytesIO(b"".join(parts)))
    assert [np.abs(np.fft.rfft(waveform[at : at + 16_000])).argmax() for at in (8_000, 64_000)] == [440, 440]
