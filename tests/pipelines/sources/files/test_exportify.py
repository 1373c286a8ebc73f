"""The rows here are invented. Their layouts are those of the two programs' sources."""

import csv

import pytest

from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.records import Track
from tests.samples import SHARED, needs_shared

APP_HEADER = [
    "Track URI",
    "Track Name",
    "Artist URI(s)",
    "Artist Name(s)",
    "Album URI",
    "Album Name",
    "Album Artist URI(s)",
    "Album Artist Name(s)",
    "Album Release Date",
    "Album Image URL",
    "Disc Number",
    "Track Number",
    "Track Duration (ms)",
    "Track Preview URL",
    "Explicit",
    "Popularity",
    "ISRC",
    "Added By",
    "Added At",
]
TRANSLATED = ["URI de la canción", "Nombre de la canción", *(f"Columna {number}" for number in range(17))]
APP_ROW = [
    *("spotify:track:abc", "Neon", "spotify:artist:a, spotify:artist:b", "Earth\\, Wind & Unit, Guest"),
    *(
        "spotify:album:x",
        "Roads",
        "spotify:artist:v",
        "Various Artists",
        "1999-03-01",
        "",
        "1",
        "2",
        "215000",
    ),
    *("", "false", "50", "XX0000000001", "", "2026-01-01T00:00:00Z"),
]
ARTISTS = ("Earth, Wind & Unit", "Guest")


def read(tmp_path, *rows, delimiter=","):
    with (tmp_path / "night_drive.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    [playlist] = read_playlists(tmp_path / "night_drive.csv")
    assert (playlist.id, playlist.title, playlist.description) == ("night_drive", "night drive", None)
    return playlist.tracks


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("header", [APP_HEADER, TRANSLATED])
def test_exportify_app_is_read_in_any_language(tmp_path, header, delimiter):
    assert read(tmp_path, ["My export"], header, [], APP_ROW, delimiter=delimiter) == (
        Track(
            "abc",
            "Neon",
            ARTISTS,
            "Roads",
            "XX0000000001",
            215_000,
            ("1999",),
            None,
            None,
            "spotify:x",
            "Various Artists",
        ),
    )


@pytest.mark.parametrize("kept", [2, 4, 13])
def test_trailing_columns_may_be_deleted(tmp_path, kept):
    [track] = read(tmp_path, TRANSLATED[:kept], APP_ROW[:kept])
    assert (track.id, track.title, track.artists) == ("abc", "Neon", ARTISTS if kept > 2 else ())


def test_episodes_are_skipped_and_local_files_known_by_name(tmp_path):
    rows = [
        ["spotify:episode:e", "Talk", "", "Show"],
        ["spotify:local:Unit:Roads:Tape:200", "Tape", "", "Unit"],
    ]
    assert [track.track_id for track in read(tmp_path, TRANSLATED[:4], *rows)] == ["unit :: tape"]


@pytest.mark.parametrize(
    ("header", "row", "track_id"),
    [
        (
            "Spotify URI,Track Name,Artist Name",
            ["spotify:track:abc", "Neon", "Earth\\, Wind & Unit, Guest"],
            "abc",
        ),
        (
            "Track URI,Track Name,Artist Name(s)",
            ["spotify:track:abc", "Neon", "Earth, Wind & Unit;Guest"],
            "abc",
        ),
        ("Spotify ID,Track Name,Artist Name(s)", ["abc", "Neon", "Earth, Wind & Unit,Guest"], "abc"),
        ("Track Name,Artist Name(s)", ["Neon", "Earth, Wind & Unit,Guest"], None),
    ],
)
def test_the_other_layouts_are_read(tmp_path, header, row, track_id):
    assert read(tmp_path, header.split(","), row) == (Track(track_id, "Neon", ARTISTS),)


@needs_shared
def test_the_recorded_files_are_read():
    old, new = (
        next(read_playlists(SHARED / f"responses/exportify_net_{year}.csv")).tracks for year in (2024, 2026)
    )
    assert (len(old), len(new)) == (12, 12)
    assert (old[3].id, old[3].artists) == ("2plbrEY59IikOBgBGLjaoe", ("Lady Gaga", "Bruno Mars"))
    assert (new[0].artists, new[0].tags, new[0].duration_ms) == (
        ("Kid Cudi", "Crookers"),
        ("italian trap", "2009"),
        281_746,
    )


@pytest.mark.parametrize(
    "artists", [("Eve", "100 gecs", "2Pac"), ("Maroon 5", "070 Shake"), ("311", "10,000 Maniacs", "702")]
)
def test_a_bare_comma_parts_a_name_that_begins_with_a_digit(tmp_path, artists):
    [track] = read(tmp_path, ["Track Name", "Artist Name(s)"], ["Neon", ",".join(artists)])
    assert track.artists == artists


def test_a_removed_track_is_skipped_and_bare_commas_part_artists(tmp_path):
    rows = [["spotify:track:abc", "Neon", "Earth, Wind & Unit,Guest", "undefined"], ["", *["undefined"] * 3]]
    assert read(tmp_path, ["Track URI", "Track Name", "Artist Name(s)", "Album Name"], *rows) == (
        Track("abc", "Neon", ARTISTS),
    )
