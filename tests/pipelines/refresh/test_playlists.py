import pytest

from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.pipelines.sources.services.clients import Services
from linernotes.settings.file import read_settings
from tests.samples import needs_shared, query, real_playlists
from tests.standins.deezer import number_of
from tests.standins.server import Response
from tests.standins.spotify import refusal, spotify_track


@pytest.fixture
def home(deezer, configured):
    for number in range(10):
        deezer.add_playlist(number, range(number, number + 4))
    home = configured(deezer=deezer.settings())
    assert refresh(home).n_changed == 10
    return home


def refresh(home):
    return refresh_playlists(home.store, Services(home).deezer, 0.3)


def test_init_follows_deezers_editors_and_other_commands_leave_every_service_off(cli):
    cli("init")
    file = cli.home / "linernotes.toml"
    settings = read_settings(file)
    assert (settings.deezer.enabled, len(settings.deezer.editors), settings.spotify.enabled) == (
        True,
        10,
        False,
    )
    assert "docs/terms.md" in file.read_text()
    file.unlink()
    cli("sql", "SELECT 1")
    assert not any(getattr(read_settings(file), name).enabled for name in ("deezer", "spotify", "discogs"))


def test_changes_become_history_and_a_playlist_that_is_gone_is_closed(deezer, home):
    assert refresh(home).n_changed == 0
    deezer.playlists[0]["description"] = "Edited"
    deezer.playlists[1]["tracks"].reverse()
    gone = deezer.playlists.pop(2)
    assert refresh(home).n_changed == 3
    assert refresh(home).n_changed == 0
    closed = "SELECT playlist_id, description FROM playlist_history WHERE valid_to NOTNULL ORDER BY 1"
    assert query(home.store, closed) == [(key, "Good songs") for key in "012"]
    assert query(home.store, "SELECT count(*), count(*) FILTER (playlist_id = '2') FROM playlists") == [
        (9, 0)
    ]

    deezer.playlists[2] = gone
    refresh(home)
    assert query(
        home.store, "SELECT count(*), count(valid_to) FROM playlist_history WHERE playlist_id = '2'"
    ) == [(2, 1)]


def test_a_playlist_that_drops_out_of_a_list_is_still_followed(deezer, home):
    deezer.script = lambda request: Response({"data": []}) if request.path.startswith("/user") else None
    deezer.playlists[0]["title"] = "Edited"
    assert (refresh(home).n_changed, query(home.store, "SELECT count(*) FROM playlists")) == (1, [(10,)])


def test_an_outage_closes_nothing_and_fails_the_run(deezer, home, cli):
    deezer.script = lambda request: Response(b"", 503)
    assert "Deezer failed: HTTP 503" in cli.error("run", "playlists")
    assert query(home.store, "SELECT count(*), count(valid_to) FROM playlist_history") == [(10, 0)]


@pytest.mark.parametrize("loss", ["playlists", "tracks", "descriptions"])
def test_a_mass_loss_is_not_stored(deezer, home, loss):
    for number in range(6):
        deezer.playlists[number] |= {"tracks": [1]} if loss == "tracks" else {"description": ""}
        if loss == "playlists":
            del deezer.playlists[number]
    result = refresh(home)
    assert (result.status, f"of its {loss}, in 6 playlists" in result.detail) == ("blocked", True)
    assert query(home.store, "SELECT count(*), count(valid_to) FROM playlist_history") == [(10, 0)]


def test_the_mass_loss_check_blocks_the_run_until_the_loss_is_accepted(deezer, home, cli):
    for number in range(6):
        del deezer.playlists[number]
    assert "no_mass_loss" in cli.error("run", "dataset")
    assert "would lose 60%" in cli.error("status", "--strict")
    assert cli.sql("SELECT count(*) FROM dataset") == [(0,)]
    cli("run", "dataset", "--accept-losses")
    assert cli.sql("SELECT count(*) FROM dataset") == [(4,)]
    cli("status", "--strict")


def test_spotifys_editorial_404_is_explained_and_the_other_playlists_go_on(spotify, configured, cli):
    for name in ("37i9a", "37i9b", "abc"):
        spotify.add_playlist(name, [spotify_track("t", "Song")])
    configured(spotify=spotify.settings())
    assert "hides its own editorial playlists" in cli("run", "dataset").stderr
    assert cli.sql("SELECT source, playlist_id, test_set FROM dataset") == [("spotify", "abc", "external")]


def test_a_deferred_service_holds_up_no_other(deezer, home, spotify, cli):
    spotify.add_playlist("abc", [])
    spotify.script = lambda request: (
        refusal(429, {"Retry-After": "20000"}) if "/v1/" in request.path else None
    )
    cli.configure(spotify=spotify.settings())
    [row] = cli.json("run", "playlists")
    assert "deezer=ok" in row["details"] and "spotify=deferred" in row["details"]


@needs_shared
@pytest.mark.slow
def test_two_real_snapshots_give_exactly_their_changes_and_download_only_new_tracks(deezer, configured, cli):
    """One track in fifty has a preview, to keep this quick."""
    configured(deezer=deezer.settings())
    deezer.largest_page, tracks_of = 100, {}
    for name in ("2020-12", "2021-03"):
        playlists = real_playlists(name)
        deezer.serve(playlists, preview=lambda track_id: track_id % 50 == 0)
        deezer.requests.clear()
        cli("run", "previews")
        tracks_of[name] = {number_of(track["id"]) for playlist in playlists for track in playlist["tracks"]}
    changes = cli.sql("""SELECT count(*) FILTER (old.track_ids != new.track_ids),
            count(*) FILTER (old.raw_description IS DISTINCT FROM new.raw_description), count(*)
        FROM playlist_history AS old JOIN playlists AS new USING (playlist_id) WHERE old.valid_to NOTNULL""")
    assert changes[0][:2] == (43, 15)
    new = tracks_of["2021-03"] - tracks_of["2020-12"]
    assert sorted(deezer.paths("/track/")) == sorted(f"/track/{track_id}" for track_id in new)
    assert sorted(deezer.downloads()) == sorted(track_id for track_id in new if track_id % 50 == 0)


def test_a_playlist_with_the_same_tracks_takes_one_call_and_still_gets_its_new_text(configured, cli, deezer):
    deezer.add_playlist(1, range(3))
    deezer.add_playlist(2, range(3))
    configured(deezer=deezer.settings())
    cli("run", "playlists")
    deezer.requests.clear()
    deezer.add_playlist(1, range(3), description="Edited")
    deezer.add_playlist(2, [2, 1, 0])
    cli("run", "playlists")
    assert sorted(deezer.paths("/playlist")) == ["/playlist/1", "/playlist/2", "/playlist/2/tracks"]
    assert cli.sql("SELECT description, track_ids FROM playlists ORDER BY playlist_id") == [
        ("Edited", ["0", "1", "2"]),
        ("Good songs", ["2", "1", "0"]),
    ]


def test_a_playlist_that_was_made_private_is_closed(deezer, home):
    private = Response({"error": {"type": "OAuthException", "message": "No permission", "code": 200}})
    deezer.script = lambda request: private if request.path == "/playlist/3" else None
    assert refresh(home).status == "ok"
    assert query(home.store, "SELECT count(*), bool_or(playlist_id = '3') FROM playlists") == [(9, False)]
