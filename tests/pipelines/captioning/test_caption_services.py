"""`caption` of a file asks the services that are enabled."""

import json

import pytest

from linernotes.home import Home
from tests.standins.server import Response


@pytest.fixture
def file(deezer, tmp_path):
    for at in range(1, 7):
        deezer.add_track(at, f"Tide {at}", artist=f"Unit {at}")
    for album in deezer.albums.values():
        album["genre"] = "Reggae"
    (tmp_path / "list.txt").write_text("".join(f"Unit {at} - Tide {at}\n" for at in range(1, 7)))
    return tmp_path / "list.txt"


def test_a_list_gets_its_matches_tags_and_previews_and_nothing_is_stored(cli, configured, deezer, file):
    before = configured(deezer=deezer.settings()).store.layout.versions()
    [row] = cli.json("caption", file)
    assert "reggae" in row["evidence"].lower()
    assert sorted(deezer.downloads()) == [1, 2, 3, 4, 5, 6]
    assert Home(cli.home).store.layout.versions() == before


def test_discogs_is_asked_without_deezer(cli, configured, deezer, discogs, tmp_path):
    configured(deezer=deezer.settings(enabled=False), discogs=discogs.settings())
    discogs.add_release("Unit", "Shore")
    (tmp_path / "list.csv").write_text("artist,title,album\nUnit,Tide,Shore\n")
    cli("caption", tmp_path / "list.csv")
    assert discogs.requests
    assert not deezer.requests


@pytest.mark.parametrize("off", [{"enabled": False}, {"match_imported": False}])
def test_nothing_is_called_that_is_off(cli, configured, deezer, discogs, file, off):
    configured(deezer=deezer.settings(**off), discogs=discogs.settings() | {"enabled": False})
    cli("caption", file)
    assert not deezer.requests + discogs.requests


@pytest.mark.parametrize(("path", "lost"), [("/", "matches"), ("/album", "albums"), ("/preview", "previews")])
def test_a_service_that_is_down_gives_one_warning_and_a_caption(cli, configured, deezer, file, path, lost):
    configured(deezer=deezer.settings())
    deezer.script = lambda request: Response({}, 503) if request.path.startswith(path) else None
    result = cli("caption", file, "--format", "json")
    assert json.loads(result.stdout)[0]["description"]
    assert result.stderr.count(f"of the {lost}. Deezer") == 1
