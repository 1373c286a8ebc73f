import pytest

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.playlist_files import read_playlists

TRACKS = [(("50 Cent",), "In da Club"), (("Jay-Z", "Alicia Keys"), "Empire - Live"), (("311",), "Down")]
LINES = ["50 Cent - In da Club", "Jay-Z feat. Alicia Keys - Empire - Live", "311 - Down"]


def read(tmp_path, text):
    (tmp_path / "list.txt").write_text(text, encoding="utf-8")
    [playlist] = read_playlists(tmp_path / "list.txt")
    return playlist


@pytest.mark.parametrize(
    "form",
    [
        "{line}",
        "{n}. {line}",
        "0{n}) {line}\r\n",
        "{n} {line}",
        "{n} - {line}",
        "#{n}\t{line}",
        "• {line}",
        "0{n}:30 {line}",
        "{line} (3:45)",
    ],
)
def test_numbers_bullets_and_times_are_not_names(tmp_path, form):
    playlist = read(tmp_path, "\n".join(form.format(n=n, line=line) for n, line in enumerate(LINES, 1)))
    assert [(track.artists, track.title) for track in playlist.tracks] == TRACKS


@pytest.mark.parametrize("dash", [" – ", " — ", "\t", " -- "])
def test_any_dash_parts_the_artist_from_the_title(tmp_path, dash):
    playlist = read(tmp_path, "\n".join(line.replace(" - ", dash, 1) for line in LINES))
    assert [(track.artists, track.title) for track in playlist.tracks] == TRACKS


def test_a_line_above_is_the_title_and_one_between_is_skipped(tmp_path, warnings):
    playlist = read(tmp_path, "\n".join(["Road Trip", "", *LINES[:2], "Side B", LINES[2]]))
    assert (playlist.id, playlist.title, len(playlist.tracks)) == ("list", "Road Trip", 3)
    assert warnings.messages[0].endswith(": 5")


@pytest.mark.parametrize("text", ["", "Dear all,\nsee you\nsoon - bye\nAmber\n"])
def test_other_text_is_refused(tmp_path, text):
    with pytest.raises(LinernotesError, match="artist - title"):
        read(tmp_path, text)
