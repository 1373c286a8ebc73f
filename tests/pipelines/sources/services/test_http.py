"""What holds for every request, shown on the Deezer client."""

import gzip
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from linernotes.home import Home
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.http import MAX_REPLY_BYTES, Deferred, ServiceDown, ServiceError
from tests.standins.deezer import QUOTA, DeezerStandIn
from tests.standins.server import Response


@pytest.fixture
def client(deezer, configured):
    deezer.add_playlist(1, range(30))
    return Services(
        configured(deezer=deezer.settings(), network={"timeout_seconds": 0.5, "attempts": 3})
    ).deezer


PASSING = {
    "quota": Response(QUOTA),
    "busy": Response({"error": {"code": 700}}),
    "403": Response(b"", 403),
    "429": Response(b"", 429),
    "429 with a date": Response(b"", 429, {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
    "503": Response(b"", 503, {"Retry-After": "soon"}),
    "html": Response(b"<html>Maintenance</html>"),
    "deep": Response(b"[" * 100_000),
    "cut": Response({"id": 1, "title": "Mix"}, cut=True),
    "stall": Response({}, stall=2),
    "trickle": Response(b" " * 10_000, trickle=0.05),
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried_a_bounded_number_of_times(deezer, client, fault):
    deezer.script = lambda request: PASSING[fault]
    with pytest.raises(ServiceError):
        client.playlist("1")
    assert len(deezer.requests) == 3
    deezer.script = lambda request: PASSING[fault] if len(deezer.requests) == 4 else None
    assert len(client.playlist("1").tracks) == 30


def test_a_service_that_keeps_failing_is_left_alone(deezer, client):
    deezer.script = lambda request: Response(b"", 500)
    for _ in range(20):
        with pytest.raises(ServiceError) as error:
            client.playlist("1")
    assert isinstance(error.value, ServiceDown)
    assert len(deezer.requests) == 5 * 3


def test_a_reply_is_capped_after_unpacking(deezer, client):
    bomb = gzip.compress(b" " * (MAX_REPLY_BYTES + 1))
    for status in (200, 302):
        deezer.script = lambda _, status=status: Response(
            bomb, status, {"Content-Encoding": "gzip", "Location": "/"}
        )
        with pytest.raises(ServiceError, match="more than 16 MiB"):
            client.playlist("1")


def test_a_long_retry_after_defers_this_run_and_the_next(deezer, client, cli):
    deezer.script = lambda request: Response(b"", 429, {"Retry-After": "20000"})
    for deferred in (client, Services(Home(cli.home)).deezer):
        with pytest.raises(Deferred, match="wait until"):
            deferred.playlist("1")
    assert len(deezer.requests) == 1


def test_a_short_retry_after_is_waited_out(deezer, client):
    arrivals = []
    deezer.script = lambda request: (
        arrivals.append(time.monotonic())
        or (Response(b"", 429, {"Retry-After": "1"}) if len(arrivals) == 1 else None)
    )
    client.playlist("1")
    assert arrivals[1] - arrivals[0] >= 1


@pytest.mark.parametrize(
    "link", ["{other}/x", "{own}@{other_host}/x", "{own}\\@{other_host}/x", "http://[/x"]
)
def test_next_links_and_redirects_stay_on_the_services_host(deezer, client, bystander, link):
    link = link.format(own=deezer.url, other=bystander.url, other_host=bystander.url.removeprefix("http://"))
    for reply in (Response({"data": [], "next": link}), Response({}, 302, {"Location": link})):
        deezer.script = lambda request, reply=reply: reply
        with pytest.raises(ServiceError, match="another host"):
            client.editor_playlists("1")
    assert not bystander.requests


def test_a_loop_of_links_ends(deezer, client, monkeypatch):
    monkeypatch.setattr("linernotes.pipelines.sources.services.http.MAX_PAGES", 20)
    loops = [
        lambda request: Response({"data": [], "next": f"{deezer.url}/again"}),
        lambda request: Response({"data": [], "next": f"{deezer.url}/{len(deezer.requests)}"}),
        lambda request: Response({}, 302, {"Location": "/again"}),
    ]
    for deezer.script in loops:
        with pytest.raises(ServiceError, match=r"loop|too often"):
            client.editor_playlists("1")


def test_an_id_never_becomes_a_path_unchecked(deezer, client, cli):
    for call in (client.playlist, client.preview, client.album):
        with pytest.raises(ServiceError, match="not a Deezer id"):
            call("../user/1")
    assert client.by_isrc("../../user/1") is None
    assert not deezer.requests
    cli.configure(deezer={"playlists": ["../user/1"]})
    assert "`deezer.playlists.0`" in cli.error("run")


def test_two_clients_together_keep_deezers_real_quota(configured, cli):
    with DeezerStandIn(calls=50, seconds=5) as deezer, ThreadPoolExecutor(8) as pool:
        deezer.add_track(1)
        configured(deezer={"enabled": True, "base_url": deezer.url})
        clients = [Services(Home(cli.home)).deezer for _ in range(2)]
        list(pool.map(lambda number: clients[number % 2].track("1"), range(64)))
    assert (len(deezer.requests), deezer.breaches) == (64, 0)
