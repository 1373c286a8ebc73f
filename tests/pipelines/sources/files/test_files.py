import gzip
import json
from datetime import UTC, datetime

import pytest

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files import text_files, values
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.files.tag_files import read_tags
from linernotes.pipelines.sources.files.text_files import BadValue
from linernotes.pipelines.sources.records import Playlist, Tag, Track
from tests.samples import SHARED, needs_shared

HEADER = "playlist_id,playlist_title,description,track_title,artist,tags\n"
CSV = HEADER + '007,Café,"Warm, slow",1999,"Earth, Wind & Unit",soul|funk\n007,,,NA,311; Guest,\n'
TRACKS = (
    Track(title="1999", artists=("Earth, Wind & Unit",), tags=("soul", "funk")),
    Track(title="NA", artists=("311", "Guest")),
)
EXPECTED = [Playlist("007", TRACKS, "Café", "Warm, slow")]
JSON = {
    "id": "007",
    "title": "Café",
    "description": "Warm, slow",
    "unknown": {},
    "tracks": [
        {"title": 1999, "artist": "Earth, Wind & Unit", "tags": ["soul", "funk"]},
        {"title": "NA", "artists": [311, "", "Guest"], "album": float("nan")},
    ],
}
GOOD = '{"id": "a", "tracks": [{"id": "t"}]}\n'


def read(tmp_path, name, content, reader=read_playlists):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(reader(tmp_path / name))


SPELLINGS = {
    "clean.csv": CSV,
    "windows.CSV": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "titled.csv": "My playlists, 2026\n\n" + CSV.replace("\n", "\n,,,,,\n\n"),
    "headers.csv": CSV.replace(HEADER, "Playlist ID, TITLE,Description,Track-Name,artist,Tags,\n"),
    "joined.csv": CSV.replace("\n007,,", f"\n{HEADER}007,,"),
    "semicolons.csv": "sep=;\n"
    + HEADER.replace(",", ";")
    + '007;Café;Warm, slow;1999;Earth, Wind & Unit;soul, funk\n007;;;NA;"311; Guest";',
    "pasted.csv": CSV.replace("Wind & Unit", "Wind\xa0&\xa0Unit"),
    "joined-marks.csv": "\ufeff" + CSV.replace("\n007,,", f"\n\ufeff{HEADER}007,,"),
    "pandas.csv": CSV.replace("soul|funk", "\"['soul', 'funk']\"").replace(
        "311; Guest,", '"[""311"", ""Guest""]",[]'
    ),
    "r.csv": CSV.replace("tags\n", "tags,track_id,audio\n")
    .replace("funk", "funk,NA,NA")
    .replace(",,,NA", ",,NA,NA"),
    "excel.csv": CSV.encode("cp1252"),
    "utf-16.csv": CSV.encode("utf-16"),
    "zipped.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": "\n" + json.dumps(JSON) + "\r\n\n",
    "lines.jsonl.gz": gzip.compress(json.dumps(JSON).encode()),
    "list.json": json.dumps([JSON], indent=2),
    "indented.jsonl": json.dumps(JSON, indent=2),
    "upper.json": json.dumps({key.upper(): value for key, value in JSON.items()}),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_clean_files_result(tmp_path, name):
    assert read(tmp_path, name, SPELLINGS[name]) == EXPECTED


def test_playntells_file_names_tracks_by_their_audio(tmp_path):
    content = json.dumps({"id": 1, "tracks": [{"id": "a.mp3", "artist": "Eve", "tags": ["Rock"]}]})
    [playlist] = read(tmp_path, "playlist.json", content)
    assert playlist.tracks == (Track(artists=("Eve",), tags=("Rock",), audio_path=str(tmp_path / "a.mp3")),)


def test_a_track_without_an_id_is_known_by_its_normalised_names():
    assert (
        Track(title="Halo ", artists=("BEYONCÉ",)).track_id
        == Track(title="halo", artists=("Beyonce",)).track_id
    )
    assert Track(title="One", artists=("!!!",)).track_id != Track(title="One", artists=("???",)).track_id


FAULTS = {
    "cut.jsonl": (GOOD + '{"id": "b", "tra\n' + GOOD, "line 2: malformed JSON"),
    "cut.json": ("[\n" + GOOD + ',\n{"id": ', "line 4: malformed JSON"),
    "second.json": ("[\n" + GOOD + ',\n{"id": "b"}]', "line 4: .*no list of `tracks`"),
    "number.jsonl": (GOOD + "\n7\n", "line 3: a playlist should be a JSON object"),
    "no-id.jsonl": ('{"tracks": []}', "line 1: .*no id"),
    "nameless.jsonl": ('{"id": 1, "tracks": [{"artists": ["Eve"]}]}', "line 1: a track has no id"),
    "type.jsonl": ('{"id": 1, "title": {}, "tracks": []}', "line 1: `title` should be text"),
    "surrogate.jsonl": ('{"id": "\\ud800", "tracks": []}', "line 1: .*surrogate"),
    "twice.jsonl": (GOOD + GOOD.replace('"t"', '"u"'), "line 2: .*differs from the one in line 1"),
    "deep.jsonl": ('{"id": ' + "[" * 100_000, "line 1: JSON nested too deeply"),
    "many.jsonl": (json.dumps({"id": 1, "tracks": [{}] * 20_001}), "line 1: .*more than 20,000 tracks"),
    "baltic.csv": (CSV.encode().replace("é".encode(), b"\x81\x8d"), "line 2: not UTF-8"),
    "quote.csv": (HEADER + '1,"open,d,t,a\n2,b,d,t,a\n', "line 2: malformed CSV"),
    "wide.csv": (HEADER + '1,a,"two\nlines",t,a,\n1,a,b,c,t,a,x\n', "line 4: .*7 cells"),
    "shifted.csv": (HEADER + "1,Night,Synths, for roads,Neon,Unit,\n", "line 2: .*7 cells"),
    "cut.csv": (HEADER + "1,a,d,t,a,\n1,a,d,ne", "line 3: .*middle of a row"),
    "conflict.csv": (HEADER + "1,a,d,t,a\n1,b,d,u,a\n", "line 3: `playlist_title` differs"),
    "rounded.csv": (HEADER + "1.23457E+11,a,d,t,a\n", "line 2: .*spreadsheet"),
    "grouped.csv": (HEADER + '"908,622,995",a,d,t,a\n', "line 2: .*spreadsheet"),
    "reordered.csv": ("playlist_id,song,artist\n1,a,b\nplaylist_id,artist,song\n", "line 3: .*another order"),
    "whose.csv": ("playlist_id,title,description,track_id\n1,a,b,c\n", "line 1: .*could be either"),
    "numbered.csv": ("playlist_id,track,title\n1,1,a\n", "line 1: .*both mean"),
    "rivals.csv": ("playlist_id,track_title,Track Name\n", "line 1: .*both mean"),
    "headless.csv": ("a,b\n1,2\n", "no header.*track_title"),
    "empty.jsonl": ("", "holds no playlists"),
    "cut.jsonl.gz": (gzip.compress(GOOD.encode())[:-9], "Cannot read"),
    "book.xlsx": ("", "Cannot read .* as an Excel workbook"),
    "text.parquet": (CSV, "Cannot read .* as Parquet"),
    "letter.doc": ("", "name ends in"),
    "laughs.xml": ('<!DOCTYPE p [<!ENTITY a "aa">]><playlist>&a;</playlist>', "declares XML entities"),
    "deep.xspf": ("<playlist>" + "<a>" * 100_000, "nested more than"),
    "cut.xml": ("<plist><dict><key>Tracks", "malformed XML"),
    "other.xml": ("<html/>", "not from iTunes"),
    "radio.pls": ("[playlist]\nFile1=http://127.0.0.1/stream\n", "lists no tracks"),
    "long.m3u": ("a.mp3\n" * 20_001, "more than 20,000 tracks"),
    "odd.json": ('{"playlists": [7]}', "not laid out as Spotify's"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_by_file_and_line(tmp_path, name):
    content, cause = FAULTS[name]
    with pytest.raises(LinernotesError, match=cause) as error:
        read(tmp_path, name, content)
    assert name in str(error.value)


@pytest.mark.parametrize("limit", ["MAX_LINE_CHARACTERS", "MAX_FILE_CHARACTERS"])
def test_limits_count_what_is_unpacked(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(text_files, limit, 2**20)
    with pytest.raises(LinernotesError, match=r"(longer|larger) than"):
        read(tmp_path, "bomb.jsonl.gz", gzip.compress(b" " * 2**21))


@pytest.mark.parametrize(
    "written",
    [
        "2021-03-25",
        "2021/3/25",
        "20210325",
        "25.03.2021",
        "3/25/2021",
        "25 Mar 2021",
        "2021-03-25T01:00+01:00",
    ],
)
def test_dates_with_one_meaning_are_read(written):
    assert values.moment(written, "date") == datetime(2021, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["01/02/2024", "March 2021", "44280", "soon", "26-03-03", "2021-03-01 23:00 PST", "2999-01-01"]
)
def test_other_dates_are_refused(written):
    with pytest.raises(BadValue, match="YYYY-MM-DD"):
        values.moment(written, "date")


def test_a_tag_goes_on_the_narrowest_thing_that_its_row_names(tmp_path):
    content = "Artist,Album,Track Title,Track ID,Kind,Tag\n"
    content += "Éve,,,,genre,rap\nEve,One,,,,a\nEve,One,Two,,,b\n,,,7,,c\n"
    assert read(tmp_path, "tags.csv", content, read_tags) == [
        Tag("artist", "eve", "rap", "genre"),
        Tag("album", "eve :: one", "a"),
        Tag("song", "eve :: two", "b"),
        Tag("track", "7", "c"),
    ]


@needs_shared
def test_the_real_playlists_are_read_whole():
    playlists = list(read_playlists(SHARED / "playlists/playlists.jsonl.gz"))
    assert (len(playlists), sum(playlist.train_only for playlist in playlists)) == (599, 56)
    assert len({track.track_id for playlist in playlists for track in playlist.tracks}) == 45_864


def test_a_date_on_a_playlists_first_row_holds_for_the_rest(tmp_path):
    [playlist] = read(tmp_path, "p.csv", "playlist_id,snapshot_date,song\n1,2021-03-25,a\n1,,b\n")
    assert (playlist.observed_at.day, len(playlist.tracks)) == (25, 2)


def test_numbers_that_pandas_or_a_spreadsheet_respelled_are_restored(tmp_path):
    content = "playlist_id,track_id,duration_ms,audio\n42.0,3135556.0,2.15E+05,clips\\a.mp3\n"
    track = Track("3135556", duration_ms=215_000, audio_path=str(tmp_path / "clips/a.mp3"))
    assert read(tmp_path, "p.csv", content) == [Playlist("42", (track,))]


def test_exportifys_year_survives_a_spreadsheet_or_is_missed_aloud(tmp_path, warnings):
    rows = "".join(f"Neon,Unit,{date}\n" for date in ("2009-07-30", "7/30/2009", "40024", "30/07/09"))
    [playlist] = read(tmp_path, "mix.csv", "Track Name,Artist Name(s),Release Date\n" + rows)
    assert [track.tags for track in playlist.tracks] == [("2009",)] * 3 + [()]
    assert "1 release dates have no year" in warnings.text


def test_a_file_that_is_not_utf8_says_so(tmp_path, warnings):
    read(tmp_path, "plain.csv", CSV)
    assert not warnings.text
    read(tmp_path, "excel.csv", CSV.encode("cp1252"))
    assert "not UTF-8, and is read as Windows-1252" in warnings.text


def test_a_playlists_rows_need_not_be_together(tmp_path):
    found = read(tmp_path, "p.csv", "Playlist name,Track name,Artist name\nA,1,x\nB,2,x\nA,3,x\n")
    assert [(each.id, each.title, [track.title for track in each.tracks]) for each in found] == [
        ("A", "A", ["1", "3"]),
        ("B", "B", ["2"]),
    ]


@pytest.mark.parametrize(
    ("cell", "tags"),
    [
        ("Folk, World, & Country", ("Folk, World, & Country",)),
        ("Rock, Folk, World, & Country, Pop", ("Rock", "Folk, World, & Country", "Pop")),
        ("folk, world", ("folk", "world")),
        ("rock, undefined, null", ("rock",)),
    ],
)
def test_tags_keep_their_own_commas_and_lose_placeholders(cell, tags):
    assert values.labels(cell, "tags") == tags


def test_placeholders_are_not_stored_as_values(tmp_path):
    track = {
        "id": "null",
        "title": "Null",
        "artists": ["Unknown Artist"],
        "album": "undefined",
        "isrc": "N/A",
    }
    [playlist] = read(tmp_path, "p.json", json.dumps({"id": 1, "owner": "null", "tracks": [track]}))
    assert playlist == Playlist("1", (Track(title="Null"),))


def test_a_title_that_looks_like_a_placeholder_does_not_widen_its_tag(tmp_path, warnings):
    assert read(tmp_path, "t.csv", "artist,title,tag\nEve,NULL,a\n", read_tags) == [
        Tag("song", "eve :: null", "a")
    ]
    assert "leave the cell empty" in warnings.text


@pytest.mark.parametrize(
    ("row", "title"),
    [
        ('1,"A 7" single",Eve', 'A 7" single'),
        ('1,"6\'2",tall",Eve', "6'2\",tall"),
        ('1\t"Heroes" (Live)\tEve', '"Heroes" (Live)'),
    ],
)
def test_a_quote_that_was_not_doubled_is_kept(tmp_path, row, title):
    [playlist] = read(tmp_path, "p.csv", row[1].join(["playlist_id", "song", "artist"]) + f"\n{row}\n")
    assert playlist.tracks == (Track(title=title, artists=("Eve",)),)
