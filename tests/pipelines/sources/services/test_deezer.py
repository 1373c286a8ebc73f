import io

import pytest

from linernotes.features.audio.decoding import decode
from linernotes.pipelines.sources.records import Album, Track
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.deezer import UnknownTrack
from linernotes.pipelines.sources.services.http import ServiceError
from tests.samples import needs_shared, recording
from tests.standins.deezer import EDITOR, EMPTY_ID3, NO_DATA
from tests.standins.server import Response


@pytest.fixture
def client(deezer, configured):
    return Services(configured(deezer=deezer.settings())).deezer


def test_an_editors_list_leaves_out_followed_playlists_and_loved_tracks(deezer, client):
    for number in range(60):
        deezer.add_playlist(number, [1], is_loved_track=number == 0)
    deezer.add_playlist(99, [1], owner=7)
    deezer.followed = [99]
    assert client.editor_playlists(str(EDITOR)) == [str(number) for number in range(1, 60)]


def test_charts_are_read_past_their_default_ten_and_held_to_the_editors(deezer, client, configured):
    for number in range(30):
        deezer.add_playlist(number, [1], owner=EDITOR if number % 2 else 7)
    deezer.chart = list(range(30))
    assert len(client.chart_playlists("0")) == 15
    assert len(Services(configured(deezer={"editors": []})).deezer.chart_playlists("0")) == 30


def test_a_playlist_is_read_past_400_tracks_and_through_short_pages(deezer, client):
    deezer.add_playlist(1, range(450))
    empty_page = Response({"data": [], "total": 450, "next": f"{deezer.url}/playlist/1/tracks?index=0"})
    deezer.script = lambda request: empty_page if request.query == {"limit": "100"} else None
    assert [track.id for track in client.playlist("1").tracks] == [str(number) for number in range(450)]


def test_no_doubtful_reply_means_gone(deezer, client):
    assert client.playlist("1") is None
    deezer.add_playlist(1, range(60))
    doubtful = [
        ("/playlist/1", Response({"error": {"type": "Exception", "message": "An error has occured"}})),
        ("/playlist/1", Response({"error": {"code": 300}})),
        ("/playlist/1", Response({}, 404)),
        ("/playlist/1", Response({"id": 1, "title": "No description key"})),
        ("/playlist/1/tracks", Response(NO_DATA)),
        ("/playlist/1/tracks", Response({"data": []})),
        ("/playlist/1/tracks", Response([])),
    ]
    for path, reply in doubtful:
        deezer.script = lambda request, path=path, reply=reply: reply if request.path == path else None
        with pytest.raises(ServiceError):
            client.playlist("1")


def test_a_playlist_that_changes_between_pages_is_not_taken(deezer, client):
    deezer.add_playlist(1, range(60))
    deezer.script = lambda request: deezer.add_playlist(1, range(1, 60)) if "index" in request.query else None
    with pytest.raises(ServiceError, match="changed while"):
        client.playlist("1")


def test_an_empty_later_page_does_not_cut_a_playlist_short(deezer, client):
    deezer.add_playlist(1, range(60))
    deezer.script = lambda request: Response({"data": [], "total": 0}) if "index" in request.query else None
    with pytest.raises(ServiceError, match="changed while"):
        client.playlist("1")


def test_an_expired_preview_link_is_refreshed_and_the_empty_id3_tag_decodes(deezer, client):
    deezer.add_track(1)
    deezer.script = lambda request: setattr(deezer, "link_seconds", -1 if len(deezer.requests) == 1 else 900)
    content = client.preview("1")
    assert deezer.paths() == ["/track/1", "/preview/1.mp3"] * 2
    assert content.startswith(EMPTY_ID3)
    assert len(decode(io.BytesIO(content))) >= 3 * 16_000


def test_no_preview_is_only_what_deezer_calls_so(deezer, client):
    deezer.add_track(1, preview=False)
    assert client.preview("1") is None
    with pytest.raises(UnknownTrack):
        client.preview("-5")
    deezer.add_track(2)
    for prefix, reply in [
        ("/preview", Response(b"", 404)),
        ("/preview", Response(b"")),
        ("/preview", Response(b"<html>Blocked</html>", headers={"Content-Type": "text/html"})),
        ("/track", Response({"id": 2})),
    ]:
        deezer.script = lambda request, prefix=prefix, reply=reply: (
            reply if request.path.startswith(prefix) else None
        )
        with pytest.raises(ServiceError):
            client.preview("2")


def test_an_alternative_is_used_only_if_it_is_the_same_recording(deezer, client):
    for number, title in [(1, "Neon"), (2, "Neon (Live)")]:
        other = {
            "id": 9,
            "title": title,
            "duration": 200,
            "artist": {"name": "Unit"},
            "preview": deezer.link(9),
        }
        deezer.add_track(number, "Neon", preview=False, alternative=other)
    assert client.preview("1") and not client.preview("2")


def test_a_preview_link_to_a_strange_host_is_not_followed(deezer, client, bystander):
    link = bystander.url.replace("127.0.0.1", "localhost")
    deezer.script = lambda request: Response({"id": 1, "preview": link})
    with pytest.raises(ServiceError, match="another host"):
        client.preview("1")
    assert not bystander.requests


def test_links_are_recognised_and_a_share_link_is_asked_but_not_followed(deezer, client, bystander):
    assert client.playlist_id_in("https://www.deezer.com/fr/playlist/908622995?utm_source=x") == "908622995"
    assert client.playlist_id_in("https://deezer.com.example/playlist/1") is None
    target = f"{bystander.url}/?dest=https%3A%2F%2Fwww.deezer.com%2Fplaylist%2F7%3Fhost%3D0&x=1"
    deezer.script = lambda request: (
        Response(b"", 301, {"Location": target}) if request.path == "/s/Ab1" else Response(b"")
    )
    assert client.playlist_id_in("https://link.deezer.com/s/Ab1") == "7"
    assert not bystander.requests
    with pytest.raises(ServiceError, match="does not lead"):
        client.playlist_id_in("link.deezer.com/s/other")


def test_genres_are_asked_for_in_english_and_various_artists_known_by_id(deezer, client):
    album = {"id": 9, "artist": {"id": 5080, "name": "Różni wykonawcy"}, "genres": {"data": []}}
    deezer.script = lambda request: Response(album)
    assert client.album("9").artist == "Various Artists"
    assert deezer.requests[0].headers["Accept-Language"] == "en"


@needs_shared
def test_recorded_playlists_are_parsed(deezer, client):
    for name, count in [("deezer_playlist_editorial", 60), ("deezer_playlist_count_mismatch", 93)]:
        body = recording(name)
        deezer.script = lambda request, body=body: Response(
            body["tracks"] if "tracks" in request.path else body
        )
        playlist = client.playlist("1")
        assert (len(playlist.tracks), playlist.title, playlist.owner) == (
            count,
            body["title"],
            str(body["creator"]["id"]),
        )

    page = recording("deezer_playlist_tracks_page1")
    page["next"] = page["next"].replace("https://api.deezer.com", deezer.url)
    pages = iter([body, page, {"data": []}])
    deezer.script = lambda request: Response(next(pages))
    assert client.playlist("9200461").tracks[0] == Track(
        "685405",
        "Otherwise",
        ("Morcheeba",),
        "Charango",
        None,
        222_000,
        service="deezer",
        album_id="deezer:82698",
    )
    assert deezer.requests[-1].query == {"index": "25"}


@needs_shared
def test_other_recorded_replies_are_parsed(deezer, configured):
    client = Services(configured(deezer=deezer.settings(editors=[335481371]))).deezer

    def replay(name, call, argument="1"):
        deezer.script = lambda request: Response(recording(name))
        return call(argument)

    assert "1561798251" in replay("deezer_chart_playlists", client.chart_playlists)
    assert 0 < len(replay("deezer_user_playlists", client.editor_playlists)) < 25
    assert replay("deezer_album", client.album) == Album("Lady Gaga", ("Pop",), year=2024)
    assert replay("deezer_track_signed_preview", client.by_isrc, "USUM72409273").track.artists == (
        "Lady Gaga",
        "Bruno Mars",
    )
    assert len(replay("deezer_search_track_middle_page", client.search)) == 4
    assert replay("deezer_search_empty", client.search) == []
    assert replay("deezer_error_800_no_data", client.playlist) is None
    for name in ("deezer_error_500_wrong_parameter", "deezer_error_without_code"):
        with pytest.raises(ServiceError):
            replay(name, client.playlist)
