"""One contract for every format: the same two songs, as each program writes them."""

import gzip
import io
import json
import plistlib
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files import playlist_fields, text_files
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.files.tag_files import read_tags
from linernotes.pipelines.sources.files.value_files import read_values
from linernotes.pipelines.sources.records import Tag
from tests.samples import SHARED, needs_shared, tone, write_tone
from tests.standins.spotify import spotify_track

SONGS = [("Röyk & Sopp", "Neon, Again"), ("311", "1999")]


def lines(pattern, header=""):
    return header + "".join(
        pattern.format(n=n, artist=artist, title=title) for n, (artist, title) in enumerate(SONGS, 1)
    )


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Songs")
    for row in (["My list"], [], *rows):
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def xml(text):
    return text.replace("&", "&amp;")


RECORDS = [{"artist": artist, "title": title} for artist, title in SONGS]
ITUNES = {
    "Tracks": {str(n): {"Name": title, "Artist": artist} for n, (artist, title) in enumerate(SONGS)},
    "Playlists": [
        {"Name": name, "Playlist Items": [{"Track ID": 0}, {"Track ID": 1}], **more}
        for name, more in (("Library", {"Master": True}), ("Mix", {}))
    ],
}
ACCOUNT = [
    {"track": {"trackName": SONGS[0][1], "artistName": SONGS[0][0]}},
    {"episode": {}},
    {"localTrack": {"uri": "spotify:local:311::1999:200"}},
]
FORMATS = {
    "extended.m3u8": lines("#EXTINF:200,{artist} - {title}\nD:\\Music\\{n}.mp3\n", "#EXTM3U\n"),
    "latin.m3u": lines("/gone/{artist}/Album/0{n} {title}.mp3\n").encode("cp1252"),
    "names.m3u": lines("0{n} - {artist} - {title}.flac\r\n"),
    "list.pls": lines("File{n}=/gone/{n}.mp3\nTitle{n}={artist} - {title}\n", "[playlist]\n"),
    "vlc.xspf": '<playlist xmlns="http://xspf.org/ns/0/"><trackList>'
    + xml(lines("<track><creator>{artist}</creator><title>{title}</title></track>"))
    + "</trackList></playlist>",
    "list.jspf": json.dumps(
        {"playlist": {"track": [{"creator": artist, "title": title} for artist, title in SONGS]}}
    ),
    "itunes.xml": plistlib.dumps(ITUNES),
    "apple.txt": lines("{title}\t{artist}\t215\tHD:Music:{n}.m4a\r", "Name\tArtist\tTime\tLocation\r").encode(
        "utf-16"
    ),
    "rekordbox.xml": "<DJ_PLAYLISTS><COLLECTION>"
    + xml(lines('<TRACK TrackID="{n}" Name="{title}" Artist="{artist}"/>'))
    + '</COLLECTION><PLAYLISTS><NODE Name="ROOT"><NODE Name="Sets"><NODE Name="Mix">'
    + lines('<TRACK Key="{n}"/>')
    + "</NODE></NODE></NODE></PLAYLISTS></DJ_PLAYLISTS>",
    "rekordbox.txt": lines("{n}\t{title}\t{artist}\t03:35\n", "#\tTrack Title\tArtist\tTime\n").encode(
        "utf-16"
    ),
    "account.json": json.dumps({"playlists": [{"name": "Mix", "items": ACCOUNT}]}),
    "api.json": json.dumps(
        {"name": "Mix", "tracks": {"items": [{"track": spotify_track(t, t, a)} for a, t in SONGS]}}
    ),
    "tunemymusic.csv": lines(
        '"{title}",{artist},Mix,Playlist\n', "Track name,Artist name,Playlist name,Type\n"
    )
    + "Eve,,Mix,Artist\n",
    "takeout.csv": lines('v{n},"{title}",{artist},\n', "Video ID,Song Title,Artist Name 1,Artist Name 2\n"),
    "bare.csv": lines('{artist},"{title}"\n', "artist,title\n"),
    "pasted.txt": lines("{n}. {artist} - {title}\n"),
    "tracks.json": json.dumps(RECORDS),
    "flat.parquet": parquet(RECORDS),
    "nested.parquet": parquet([{"id": 1, "tracks": RECORDS}]),
    "book.xlsx": workbook(["Artist", "Title"], SONGS[0], [311, 1999]),
}
PACKED = (".parquet", ".xlsx")


def written(folder, name, content=None):
    content = FORMATS[name] if content is None else content
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def songs_in(path):
    [playlist] = read_playlists(path)
    return [(track.artist, track.title) for track in playlist.tracks]


@pytest.mark.parametrize("name", FORMATS)
def test_it_gives_the_songs_also_when_gzipped_or_read_as_a_catalogue(tmp_path, name):
    path = written(tmp_path, name)
    assert songs_in(path) == SONGS
    assert not [track for each in read_playlists(path) for track in each.tracks if track.audio_path]
    parts = list(read_playlists(path, as_catalogue=True))
    assert all(each.is_catalogue for each in parts)
    assert [(track.artist, track.title) for each in parts for track in each.tracks] == SONGS
    if not name.endswith(PACKED):
        assert songs_in(written(tmp_path, f"{name}.gz", gzip.compress(path.read_bytes()))) == SONGS


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("module", "limit"), [(playlist_fields, "MAX_TRACKS"), (text_files, "MAX_FILE_CHARACTERS")]
)
def test_it_keeps_to_the_limits(tmp_path, monkeypatch, name, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(LinernotesError, match=r"more than|larger than"):
        songs_in(written(tmp_path, name))


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_anywhere_is_read_or_refused_by_name(tmp_path, name):
    whole = written(tmp_path, name).read_bytes()
    for length in range(0, len(whole), len(whole) // 15 + 1):
        try:
            list(read_playlists(written(tmp_path, name, whole[:length])))
        except LinernotesError as error:
            assert name in str(error)


def test_a_workbook_that_unpacks_too_far_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_DOCUMENT_CHARACTERS", 2**20)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**21)
    with pytest.raises(LinernotesError, match="unpacks to more than 1 MiB"):
        songs_in(tmp_path / "bomb.xlsx")


def test_other_tables_may_be_parquet_or_workbooks(tmp_path):
    for name, content in (
        ("t.parquet", parquet([{"track_id": 7, "tag": "a"}])),
        ("t.xlsx", workbook(["Track ID", "Tag"], [7, "a"])),
    ):
        assert list(read_tags(written(tmp_path, name, content))) == [Tag("track", "7", "a")]


def test_files_are_named_by_their_own_tags_and_found_in_any_unicode_form(tmp_path):
    with soundfile.SoundFile(tmp_path / "Cafe\u0301 1.flac", "w", 16_000, 1) as file:
        file.artist, file.title, file.album, file.genre, file.date = (
            "Eve",
            "Neon",
            "Roads",
            "Fado",
            "1999-03-01",
        )
        file.write(tone())
    write_tone(tmp_path / "...Unit - Dusk.wav")
    (tmp_path / "._Unit - Dusk.wav").touch()
    [folder], [listed] = (
        read_playlists(path) for path in (tmp_path, written(tmp_path, "p.m3u", "Caf%C3%A9%201.flac"))
    )
    untagged, tagged = folder.tracks
    assert (untagged.artist, untagged.title) == ("...Unit", "Dusk")
    assert (tagged.artist, tagged.title, tagged.album, tagged.tags) == (
        "Eve",
        "Neon",
        "Roads",
        ("Fado", "1999"),
    )
    assert listed.tracks == (tagged,)
    assert tagged.audio_path == str(tmp_path / "Cafe\u0301 1.flac")


REAL = {
    "itunes/library.xml": (371, "Nina Simone"),
    "jspf/listenbrainz.json": (2, "Mili"),
    "m3u/extended_windows.m3u": (3, "Andrea Bocelli"),
    "m3u/latin1.m3u": (1, "Röyksopp"),
    "m3u/paths_only.m3u": (7, "Brad Mehldau Trio"),
    "m3u/vlc.m3u": (1, "Aimer"),
    "pls/mixed.pls": (2, "Myslovitz"),
    "rekordbox/playlist_utf16.txt": (21, "Iamalex"),
    "rekordbox/rekordbox6.xml": (6, "Loopmasters"),
    "spotify/Playlist1.json": (32, "Nilotpal Bora"),
    "spotify/api_playlist.json": (50, "Miley Cyrus"),
    "takeout/music library songs.csv": (49, "Anuv Jain"),
    "tunemymusic/My Spotify Library.csv": (9, "Jamie Paige"),
    "xspf/vlc_user.xspf": (20, None),
}


@needs_shared
@pytest.mark.slow
def test_the_real_exports_are_imported_and_captioned(cli):
    files = [SHARED / "exports" / name for name in REAL]
    for file, expected in zip(files, REAL.values(), strict=True):
        tracks = [track for playlist in read_playlists(file) for track in playlist.tracks]
        assert (len(tracks), tracks[0].artist) == expected
        for row in cli.json("caption", file):
            named = [track.artist for track in tracks if track.artist and track.artist in str(row)]
            assert named or "notes on their artists" in row["evidence"] or not expected[1], row
    cli("import", *files)
    assert cli.sql("SELECT count(*) FROM playlists") == [(15,)]


@pytest.mark.parametrize(
    "content",
    [
        lines("{n}. **{artist}** - {title}\n", "```text\n") + "```\n",
        lines('{n}. "{title}" by {artist}\n'),
        lines("- “{title}” – {artist}\n"),
        lines('{artist} - "{title}"\n', "Artist - Title\n"),
        lines("{artist}\t{title}\tRoads\n"),
        lines("{artist} - {title}\0\n"),
        lines("{title}\t{artist}\n", "```\nName\tArtist\n") + "```\n",
        lines("{title}\t{artist}\t200\n", "Name\tArtist\tTime\n") + "Total\t\t400\n",
    ],
)
def test_what_chats_and_spreadsheets_add_is_not_part_of_a_song(tmp_path, content):
    assert songs_in(written(tmp_path, "list.txt", content)) == SONGS


def test_songs_that_look_like_such_additions_stay(tmp_path):
    assert songs_in(written(tmp_path, "a.txt", "Eve - F**k It, F**k You\n")) == [("Eve", "F**k It, F**k You")]
    table = written(tmp_path, "a.csv", "title,artist\nTotal,311\nTotal,Eve\n")
    assert songs_in(table) == [("311", "Total"), ("Eve", "Total")]


def test_a_number_before_a_files_title_is_its_position_and_never_an_artist(tmp_path):
    assert songs_in(written(tmp_path, "a.m3u", "101 - Neon.mp3\n")) == [(None, "Neon")]


def test_values_have_no_totals_and_no_point_that_may_group_thousands(tmp_path):
    table = written(tmp_path, "v.csv", "track_id;tempo\nt1;120.125\nTotal;120.125\n")
    assert [(each.track_id, each.value) for each in read_values(table)] == [("t1", 120.125)]
    with pytest.raises(LinernotesError, match=r"line 2: `plays` is 12\.345, whose point"):
        list(read_values(written(tmp_path, "v.csv", "track_id;plays;tempo\nt1;12.345;120,5\n")))
