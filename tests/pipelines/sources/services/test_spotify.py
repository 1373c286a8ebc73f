import logging

import pytest

from linernotes.home import Home
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.http import Deferred, ServiceDown, ServiceError, Withheld
from tests.samples import needs_shared, recording
from tests.standins.server import Response
from tests.standins.spotify import TOKEN_PREFIX, refusal, spotify_track


@pytest.fixture
def client(spotify, configured):
    spotify.add_playlist("abc", [spotify_track(f"t{number}", "Song") for number in range(120)])
    return Services(configured(spotify=spotify.settings())).spotify


@pytest.mark.parametrize("keys", [("item",), ("track",), ("item", "track")])
def test_items_are_paged_under_either_key(spotify, client, keys):
    spotify.entry_keys = keys
    assert [track.id for track in client.playlist("abc").tracks] == [f"t{number}" for number in range(120)]
    assert spotify.tokens == 1


def test_null_tracks_and_episodes_are_skipped_and_a_local_file_is_known_by_name(spotify, client):
    local = spotify_track(None, "Demo Tape") | {"album": {"id": None, "name": None, "artists": []}}
    spotify.add_playlist(
        "odd", [None, {"type": "episode", "id": "e", "name": "Talk"}, local], description=None
    )
    assert [track.track_id for track in client.playlist("odd").tracks] == ["unit :: demo tape"]


def test_a_404_means_gone_except_for_editorial_playlists(spotify, client):
    assert client.playlist("absent") is None
    with pytest.raises(Withheld, match="editorial playlists from new apps"):
        client.playlist("37i9dQZF1DX")
    spotify.script = lambda request: refusal(403) if request.path.endswith("/items") else None
    with pytest.raises(Withheld, match="only their owner's"):
        client.playlist("abc")


def test_an_editors_list_skips_nulls_and_others_playlists(spotify, client):
    spotify.add_playlist("other", [], owner="someone")
    assert client.editor_playlists("editor") == ["abc"]


@pytest.mark.parametrize(
    "reply", [refusal(429, {"Retry-After": "20000"}), Response({"error": {"reason": "QUOTA_EXCEEDED"}}, 429)]
)
def test_a_long_retry_after_or_a_spent_account_quota_defers_the_work(spotify, client, reply):
    spotify.script = lambda request: reply if "/v1/" in request.path else None
    for _ in range(2):
        with pytest.raises(Deferred):
            client.playlist("abc")
    assert len(spotify.paths("/v1")) == 1


def test_a_token_that_ends_early_is_renewed_once(spotify, client):
    spotify.script = lambda request: (
        refusal(401) if request.headers["Authorization"].endswith("user-1") else None
    )
    assert client.playlist("abc")
    spotify.script = lambda request: refusal(401) if "/v1/" in request.path else None
    with pytest.raises(ServiceError, match="401"):
        client.playlist("abc")
    assert spotify.tokens == 3


@pytest.mark.parametrize("reply", [Response(b"not JSON"), Response({"error": "text"}, 400), Response([])])
def test_an_odd_reply_is_an_error_and_not_an_empty_playlist(spotify, client, reply):
    spotify.script = lambda request: reply if "/items" in request.path else None
    with pytest.raises(ServiceError):
        client.playlist("abc")


@pytest.mark.parametrize(
    ("secret", "cause"), [("", "SPOTIPY_CLIENT_SECRET is not set"), ("wrong", "refused")]
)
def test_bad_credentials_are_named_and_tried_once(spotify, client, monkeypatch, secret, cause):
    monkeypatch.setenv("XDG_CONFIG_HOME", "/no/login")
    monkeypatch.setenv("SPOTIPY_CLIENT_SECRET", secret)
    for _ in range(3):
        with pytest.raises(ServiceDown, match=cause):
            client.playlist("abc")
    assert len(spotify.requests) <= 1


def test_the_token_reaches_no_other_host_log_or_file(
    spotify, client, bystander, caplog, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.DEBUG)
    spotify.script = lambda request: (
        Response({"items": [], "next": bystander.url}) if "items" in request.path else None
    )
    with pytest.raises(ServiceError, match="another host"):
        client.playlist("abc")
    assert not bystander.requests
    assert TOKEN_PREFIX not in caplog.text
    assert not (tmp_path / ".cache").exists()


@needs_shared
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("spotify_playlist_2026_items_and_tracks", None),
        ("spotify_playlist_editorial_2018", 57),
        ("spotify_playlist_local_file", 2),
        ("spotify_playlist_with_episode", None),
        ("spotify_playlist_page1_2019", 200),
    ],
)
def test_recorded_playlists_are_parsed(spotify, client, name, count):
    body = recording(name)
    first = body.get("items") or body["tracks"]
    first["next"] = first["next"] and first["next"].replace("https://api.spotify.com", spotify.url)
    replies = iter([body, first, recording("spotify_playlist_page2_2019") | {"next": None}])
    spotify.script = lambda request: Response(next(replies)) if "/v1/" in request.path else None
    playlist = client.playlist("abc")
    songs = [entry for entry in first["items"] if entry["track"]["type"] == "track"]
    assert (playlist.title, len(playlist.tracks)) == (body["name"], count or len(songs))
    assert all(track.title and track.artist for track in playlist.tracks if track.id)


@needs_shared
def test_recorded_items_are_parsed(spotify, client):
    page = recording("spotify_playlist_items_2026") | {"next": None}
    spotify.script = lambda request: Response(page) if request.path.endswith("/items") else None
    track = client.playlist("abc").tracks[0]
    assert (track.title, track.isrc, track.album_artist) == ("All I Need", "GBCFB2300770", "Maribou State")


def test_without_a_login_the_refusal_says_so_and_the_command_mends_it(
    spotify, client, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "fresh"))
    with pytest.raises(Withheld, match="linernotes login"):
        client.playlist("abc")
    monkeypatch.setattr("secrets.token_urlsafe", lambda: "ours")
    monkeypatch.setattr("click.prompt", lambda _: "http://127.0.0.1/callback?code=agreed&state=theirs")
    assert "not the address" in cli.error("login")
    monkeypatch.setattr("click.prompt", lambda _: "http://127.0.0.1/callback?code=agreed&state=ours")
    assert TOKEN_PREFIX not in cli("login").output
    assert len(Services(Home(cli.home)).spotify.playlist("abc").tracks) == 120
    [kept] = [
        file
        for file in tmp_path.glob("[fh]*/**/*")
        if file.is_file() and b"refresh-token" in file.read_bytes()
    ]
    assert (kept.parent, kept.stat().st_mode & 0o777) == (tmp_path / "fresh/linernotes", 0o600)


def test_a_login_that_has_ended_is_named(spotify, client):
    spotify.refresh_token = "another"
    spotify.script = lambda request: refusal(401) if "/v1/" in request.path else None
    with pytest.raises(ServiceDown, match="six months"):
        client.playlist("abc")
