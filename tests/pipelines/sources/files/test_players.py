"""What players, DJ programs and spreadsheets write besides the plain forms."""

import io
import ntpath
from datetime import time, timedelta
from pathlib import PureWindowsPath
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from linernotes.errors import LinernotesError
from linernotes.features.audio.decoding import SAMPLE_RATE, UnusableAudio, decode
from linernotes.pipelines.refresh.audio_sources import audio_source
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from tests.pipelines.sources.files.test_formats import workbook, written
from tests.samples import tone


def tracks_in(folder, name, content=None):
    [playlist] = read_playlists(written(folder, name, content) if content else folder / name)
    return playlist.tracks


def xspf(*tracks):
    listed = "".join(f"<track>{each}</track>" for each in tracks)
    return f'<playlist xmlns="http://xspf.org/ns/0/"><trackList>{listed}</trackList></playlist>'


FORMS = {
    "escaped.m3u": "#EXTINF:9,Ren%C3%A9e%20Li - 100%Fun\na.mp3",
    "escaped.pls": "File1=a.mp3\nTitle1=Ren%C3%A9e%20Li%20-%20100%Fun",
    "plain.m3u": "#EXTINF:9,Renée Li - 100%Fun\na.mp3",
    "marked.m3u": "D:\\dj\\Renée Li \u200e- 100%Fun.mp3",
    "virtualdj.m3u": "#EXTVDJ:<time>21:02</time><artist>Ren&#233;e Li</artist><title>100%Fun</title>\na.wav",
    "video.m3u": "#EXTINF:-1,Renée Li - 100%Fun\nhttp://127.0.0.1/watch?v=a\n#EXTINF:-1,FM - Hits\nhttp://127.0.0.1/",
    "web.xspf": xspf(
        "<location>http://127.0.0.1/7</location><creator>Renée Li</creator><title>100%Fun</title>",
        "<location>http://127.0.0.1/live</location><title>FM</title>",
    ),
    "serato.csv": "name,start time,deck\nFriday,5/3/25 9:00:00 PM,\nRenée Li - 100%Fun,9:00:00 PM,1\n",
    "named.csv": "name,artist,deck\nFriday set,,\n100%Fun,Renée Li,1\n",
    "started.csv": "name,artist,start time\nFriday,,2025-05-03 21:00\n100%Fun,Renée Li,21:00\n",
    "session.csv": "name,artist\n10.05.2025,\n100%Fun,Renée Li\n",
    "italian.txt": "#\tTitolo Brano\tBPM\tArtista\n1\t100%Fun\t122,00\tRenée Li\n",
    "german.txt": "Titelname\tKünstler:in\tKomponist:in\n100%Fun\tRenée Li\tEve\n",
    "japanese.txt": "名前\tアーティスト\t作曲者\n100%Fun\tRenée Li\tEve\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_one_song(tmp_path, name):
    found = tracks_in(tmp_path, name, FORMS[name])
    assert [(each.artists, each.title) for each in found] == [(("Renée Li",), "100%Fun")]


def test_an_identifier_is_enough_to_name_a_track(tmp_path):
    known = ("spotify:track:4uLU", "isrc:USRC17607839", "urn:x:1")
    found = tracks_in(tmp_path, "a.xspf", xspf(*(f"<identifier>{each}</identifier>" for each in known)))
    assert [each.track_id for each in found] == ["4uLU", "isrc:USRC17607839", "urn:x:1"]


@pytest.mark.parametrize("start", ["file:///C:", "file://localhost/C:", "file:/C:", "file:///C%3A"])
def test_a_file_address_keeps_its_one_drive_on_windows(monkeypatch, start):
    monkeypatch.setattr(values, "os", SimpleNamespace(path=ntpath))
    folder = SimpleNamespace(absolute=lambda: PureWindowsPath("D:/lists"))
    assert values.path_from(folder, f"{start}/My%20Music/a.mp3", "location") == r"C:\My Music\a.mp3"


def test_an_italian_tempo_is_a_length(tmp_path):
    [track] = tracks_in(tmp_path, "a.txt", "Titolo\tTempo\tBPM\tGenere\nSale\t04:42\t124,00\tHouse\n")
    assert (track.duration_ms, track.values, track.tags) == (282_000, (("tempo", 124),), ("House",))


def test_an_unknown_header_is_refused_with_names_that_would_do(tmp_path):
    with pytest.raises(
        LinernotesError, match=r"header Heiti, Flytjandi, Tími is unknown.*artist and track_title"
    ):
        tracks_in(tmp_path, "a.txt", "Heiti\tFlytjandi\tTími\nNeon\tEve\t215\nDusk\tEve\t187\n")


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (
            ["269s", "269 sec", "4m29s", "4 min 29 s", "4'29", "PT4M29S", "269000 ms", "269000", "4:29"],
            [269] * 9,
        ),
        (["03:35:00", "0:45:00", "1:10:00", "4:29:00 AM", "12:45:00 AM"], [215, 45, 70, 269, 45]),
        (["0:03:35", "0:03:00", "1:10:00", "3:35:00"], [215, 180, 4200, 215]),
        ([time(3, 35), time(0, 45), timedelta(hours=25, minutes=10)], [215, 45, 1510]),
    ],
)
def test_lengths_are_read_as_they_were_meant(tmp_path, cells, seconds):
    book = workbook(["Title", "Length"], *(["Neon", cell] for cell in cells))
    assert [each.duration_ms / 1000 for each in tracks_in(tmp_path, "a.xlsx", book)] == seconds


@pytest.mark.parametrize("row", ["1,999;1,269;120", "1.999;1.269E+03;120,0", "１９９９;１２６９;１２０"])
def test_formatted_numbers_keep_their_value(tmp_path, row):
    [track] = tracks_in(tmp_path, "a.csv", f"title;year;length;bpm\nNeon;{row}\n")
    assert (track.tags, track.duration_ms, track.values) == (("1999",), 1_269_000, (("tempo", 120),))


def test_a_length_that_is_not_read_is_reported(tmp_path, caplog):
    found = tracks_in(tmp_path, "a.csv", "title,length\nA,3.35\nB,long\nC,3 35\nD,-\n")
    assert [each.duration_ms for each in found] == [None] * 4
    assert "are left out, in the lines [2, 3, 4]" in caplog.text


def test_a_bpm_that_is_not_read_is_reported(tmp_path, caplog):
    found = tracks_in(tmp_path, "a.csv", "title,bpm\nA,120 BPM\nB,fast\nC,-\n")
    assert [each.values for each in found] == [(("tempo", 120),), (), ()]
    assert "are left out, in the lines [3]" in caplog.text


@pytest.mark.parametrize("name", ["a.mp3", "misnamed.m4a"])
def test_all_artists_and_genres_of_an_id3_tag_are_kept(tmp_path, name):
    said = {b"TIT2": "Neon", b"TPE1": "Eve\0AC/DC", b"TCON": "Fado\0Jazz", b"TDRC": "1999-03-01"}
    frames = b"".join(
        key + (len(text) + 1).to_bytes(4) + b"\0\0\3" + text.encode() for key, text in said.items()
    )
    soundfile.write(sound := io.BytesIO(), tone(), SAMPLE_RATE, format="MP3")
    [track] = tracks_in(tmp_path, name, b"ID3\4\0\0" + len(frames).to_bytes(4) + frames + sound.getvalue())
    assert (track.artists, track.tags) == (("Eve", "AC/DC"), ("Fado", "Jazz", "1999"))
    assert track.duration_ms == pytest.approx(3200, abs=200)


CUE = """PERFORMER "Eve"\nTITLE "Set"\nFILE "set.wav" WAVE
  TRACK 01 AUDIO\n    TITLE "Low"\n    INDEX 01 00:00:00
  TRACK 02 AUDIO\n    TITLE "High"\n    PERFORMER "Oka"\n    INDEX 00 00:04:00\n    INDEX 01 00:05:00\n"""
PARTS = {
    "set.cue": CUE,
    "": None,
    "a.m3u": "#EXTINF:5,Eve - Low\n#EXTVLCOPT:stop-time=5\nset.{0}\n"
    "#EXTINF:5,Oka - High\n#EXTVLCOPT:start-time=5.000\nset.{0}\n",
    "a.xspf": xspf(
        *(
            f"<location>set.{{0}}</location><creator>{artist}</creator><title>{title}</title>"
            f"<extension><option>{end}-time=5</option></extension>"
            for artist, title, end in (("Eve", "Low", "stop"), ("Oka", "High", "start"))
        )
    ),
}


@pytest.mark.parametrize("suffix", ["flac", "mp3", "ogg", "wav"])
@pytest.mark.parametrize("name", PARTS)
def test_parts_of_one_file_each_get_their_own_sound(tmp_path, name, suffix):
    soundfile.write(tmp_path / f"set.{suffix}", np.concatenate([tone(5, 220), tone(5, 880)]), SAMPLE_RATE)
    written(tmp_path, "set.cue", CUE)
    found = tracks_in(tmp_path, name, name and PARTS[name].format(suffix))
    assert [(each.artist, each.title) for each in found] == [("Eve", "Low"), ("Oka", "High")]
    for track, pitch in zip(found, (220, 880), strict=True):
        row = {"track_id": "t", "audio_path": track.audio_path}
        sound = decode(audio_source(None, row, None).clip.open())
        assert np.abs(np.fft.rfft(sound[:SAMPLE_RATE])).argmax() == pitch
        assert (len(sound) / SAMPLE_RATE, track.duration_ms / 1000) == pytest.approx((5, 5), abs=0.3)
    with pytest.raises(UnusableAudio):
        audio_source(None, row | {"audio_path": f"{tmp_path}/set.{suffix}#t=99"}, None).clip.open()
