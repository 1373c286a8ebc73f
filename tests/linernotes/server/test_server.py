import re
import signal
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from linernotes import FeatureStore, LinernotesError
from linernotes.home import Home
from linernotes.pipelines.sources.records import Tag, Track
from linernotes.server.guard import MOST_BYTES, TOKEN_VARIABLE, check_exposure
from linernotes.server.listening import open_server
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, REFRESHES
from tests.cli import Cli
from tests.models.music import tracks
from tests.samples import QUICK_SCORING, add, playlist, write_catalogue

JSON = {"Content-Type": "application/json"}


class Client(requests.Session):
    def __init__(self, port):
        super().__init__()
        self.port, self.trust_env = port, False

    def request(self, method, path, **options):
        return super().request(method, f"http://127.0.0.1:{self.port}{path}", timeout=120, **options)

    def rows(self, path, **body):
        answer = self.post(path, json=body) if body else self.get(path)
        assert answer.status_code == 200, answer.text
        return answer.json()["rows"]


@contextmanager
def serving(home, token=""):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(TOKEN_VARIABLE, token)
        server, listener = open_server(home, "127.0.0.1", 0)
    client = Client(listener.getsockname()[1])
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        with client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("served"))
    songs = [
        Track(f"t{at}", f"Take {at}", ("Unit",), tags=("jazz",), values=(("tempo", 90.0),)) for at in range(3)
    ]
    add(home.store, [playlist("p/1 é", songs, observed_at=datetime(2020, 1, 1, tzinfo=UTC))])
    add(home.store, [playlist("loud", [Track("m", "Anvil", ("Forge",), tags=("metal",))])])
    encoder = home.audio_encoder
    recipe = {"encoder": encoder.name, "encoder_version": encoder.version, "dimensions": encoder.dimensions}
    vectors = [np.pad([1.0, lean], (0, encoder.dimensions - 2)).tolist() for lean in (0, 5, 0.5)]
    rows = [{"track_id": f"t{at}", "embedding": vector, **recipe} for at, vector in enumerate(vectors)]
    home.store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(rows))
    return home


@pytest.fixture(scope="module")
def client(home):
    with serving(home.path) as client:
        yield client


def test_track_features_come_in_the_order_asked(client):
    known, unknown = client.rows("/tracks/features", track_ids=["t1", "nobody"])
    assert (known["title"], known["embedding"][:2], known["values"]) == ("Take 1", [1, 5], {"tempo": 90})
    assert (unknown["track_id"], unknown["embedding"]) == ("nobody", None)


def test_each_id_can_have_its_own_time(home, client):
    add(home.store, tags=[Tag("track", "m", "doom", observed_at=datetime(2022, 1, 1, tzinfo=UTC))])
    early, late = client.rows("/tracks/features", track_ids=["m", "m"], as_of=["2021-01-01", "2099-01-01"])
    assert "doom" not in str(early["tags"]) and "doom" in str(late["tags"])


def test_playlist_features_follow_as_of_and_give_times_in_utc(client):
    [row] = client.rows("/playlists/features", playlist_ids=["p/1 é"])
    assert (row["track_ids"], row["observed_at"]) == (["t0", "t1", "t2"], "2020-01-01T00:00:00Z")
    assert not client.rows("/playlists/features", playlist_ids=["p/1 é"], as_of="2019-01-01")


@pytest.mark.parametrize(
    ("as_of", "count"), [("9999-12-31T23:59:59-05:00", 1), ("0001-01-01T00:00+05:00", 0)]
)
def test_a_time_beyond_the_calendar_is_after_or_before_everything(home, client, as_of, count):
    assert len(client.rows("/playlists/features", playlist_ids=["p/1 é"], as_of=as_of)) == count
    assert FeatureStore(home.path).training_set(as_of=as_of).count() <= 2 * count
    add(home.store, tags=[Tag("track", "t2", "swing", observed_at=datetime(2022, 1, 1, tzinfo=UTC))])
    for given in (as_of, [as_of]):
        [row] = client.rows("/tracks/features", track_ids=["t2"], as_of=given)
        assert (row["tags"] or []).count("swing") == count
    [tags] = FeatureStore(home.path).track_features(["t2"], as_of=[datetime.fromisoformat(as_of)])["tags"]
    assert (tags.as_py() or []).count("swing") == count


def test_a_damaged_file_is_the_servers_fault(tmp_path):
    add(Home(tmp_path).store, [playlist("p")])
    next(tmp_path.glob("tables/tracks/*.parquet")).write_bytes(b"")
    with serving(tmp_path) as client:
        answer = client.post("/tracks/features", json={"track_ids": ["t0"]})
    assert answer.status_code == 503 and "linernotes maintain" in answer.text


def test_similar_tracks_search_and_captions(client):
    assert [row["track_id"] for row in client.rows("/tracks/similar?track_id=t0&k=2")] == ["t2", "t1"]
    assert [row["playlist_id"] for row in client.rows("/search?text=heavy+metal&k=1")] == ["loud"]
    first, _ = client.rows("/captions", tracks=tracks(["fado"]), n=2, title="Lisbon")
    assert first["title"] == "Lisbon" and "fado" in first["description"].lower()
    assert list(first) == ["title", "description", "confidence", "evidence"]


def test_a_commit_is_served_without_a_restart(home, client):
    assert not client.rows("/playlists/features", playlist_ids=["new"])
    add(home.store, [playlist("new", [Track("n", "Fresh", ("Unit",))])])
    assert client.rows("/playlists/features", playlist_ids=["new"])[0]["track_ids"] == ["n"]
    assert client.rows("/tracks/features", track_ids=["n"])[0]["title"] == "Fresh"


@pytest.mark.slow
def test_new_settings_and_a_new_model_are_served_without_a_restart(cli, tmp_path):
    cli.configure(tags={"encoder": "imported:none"}, scoring=QUICK_SCORING, model={"name": "rule"})
    cli("import", write_catalogue(tmp_path, audio=False))
    with serving(cli.home) as client:
        captions = [client.rows("/captions", tracks=tracks(["jazz"]), n=5)]
        cli.configure(model={"name": "linernotes"})
        captions.append(client.rows("/captions", tracks=tracks(["jazz"]), n=5))
        cli("run", "captioner")
        captions.append(client.rows("/captions", tracks=tracks(["jazz"]), n=5))
    assert captions[0] != captions[1] != captions[2]


@pytest.mark.parametrize(
    "naming",
    [
        *({name: "song.wav"} for name in ("audio", "Audio", " AUDIO ", "audio_path")),
        *({"id": name} for name in ("song.wav", "song.MP3", "song.flac \n")),
        {"ID": "song.wav"},
    ],
)
def test_a_request_cannot_name_a_file(client, naming):
    answer = client.post("/captions", json={"tracks": [{"title": "Take", **naming}]})
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("`tracks.0")


def test_a_request_cannot_name_a_url(client, bystander):
    for field in ("id", "audio"):
        track = {"title": "Take", field: f"{bystander.url}/song.mp3"}
        assert client.post("/captions", json={"tracks": [track]}).status_code == 422
    assert not bystander.requests


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/tracks/features", {"track_ids": ["t"] * 1001}, 422, "at most 1000"),
        ("/tracks/features", {"track_ids": ["\ud800"]}, 422, "track_ids.0"),
        ("/tracks/features", {"track_ids": ["t0"], "as_of": "soon"}, 400, "'soon'"),
        ("/tracks/features", {"track_ids": ["t0"], "as_of": ["2020-01-01"] * 2}, 400, "as_of"),
        ("/playlists/features", {"playlist_ids": ["p"] * 101}, 422, "at most 100"),
        ("/captions", {"tracks": [{"artist": "Unit"}]}, 422, "no id, title"),
        ("/captions", {"tracks": [{"id": "t0"}], "hint": "x" * 301}, 400, "longer than 300"),
        ("/tracks/similar?track_id=nobody", None, 400, "nobody"),
        ("/tracks/similar?track_id=t0&k=1001", None, 422, "`k`"),
        ("/search?text=jazz&k=0", None, 422, "`k`"),
        ("/search?text=+", None, 400, "no text"),
    ],
)
def test_bad_input_is_a_4xx_with_its_cause(client, path, body, status, cause):
    answer = client.post(path, json=body) if body else client.get(path)
    assert answer.status_code == status, answer.text
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize("body", [b"{", b"\xff\xfe\xfd", b"[" * 100_000, b""], ids=range(4))
def test_a_body_that_is_not_json_is_a_4xx(client, body):
    assert client.post("/tracks/features", data=body, headers=JSON).status_code in (400, 422)


@pytest.mark.parametrize("chunked", [False, True])
def test_the_size_of_a_body_is_capped(client, chunked):
    def answer(size):
        body = b'{"track_ids": ["t0"]}'.ljust(size)
        data = (body[at : at + 50_000] for at in range(0, size, 50_000)) if chunked else body
        return client.post("/tracks/features", data=data, headers=JSON)

    assert answer(MOST_BYTES).status_code == 200
    refused = answer(MOST_BYTES + 1)
    assert refused.status_code == 413 and "larger than 1,000,000 bytes" in refused.json()["detail"]


def test_without_a_token_the_host_header_must_name_loopback(client):
    ours = ["localhost", "LOCALHOST:80", "127.0.0.1:8000", "[::1]:8000"]
    foreign = ["example.test", "localhost.example.test", "127.0.0.1.example.test:80", "localhost:1@x", ""]
    statuses = [client.get("/health", headers={"Host": host}).status_code for host in ours + foreign]
    assert statuses == [200] * len(ours) + [403] * len(foreign)


def test_a_token_is_honoured_on_loopback(home):
    with serving(home.path, "s3cret") as client:
        for given in (None, "Bearer", "Bearer s3cre", "Bearer s3crets", "Basic s3cret", "Bearer é"):
            assert client.get("/openapi.json", headers={"Authorization": given}).status_code == 401
        answer = client.get("/openapi.json", headers={"Authorization": "Bearer s3cret", "Host": "a.test"})
    assert answer.json()["security"] and "s3cret" not in answer.text


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.example.test"])
def test_any_address_but_loopback_needs_a_token(host):
    check_exposure(host, "s3cret")
    with pytest.raises(LinernotesError, match=TOKEN_VARIABLE):
        check_exposure(host, "")


def test_openapi_lists_the_routes_and_no_page_loads_scripts(client):
    assert {"/tracks/features", "/search", "/captions"} < client.get("/openapi.json").json()["paths"].keys()
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404


def test_the_command_refuses_a_taken_port_and_a_missing_home(home, client, cli):
    assert f"Cannot listen on port {client.port}" in Cli(home.path).error("serve", "--port", client.port)
    assert "not a Linernotes home" in cli.error("serve", "--port", client.port)


def test_the_command_serves_on_loopback_until_interrupted(home, monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    with Cli(home.path).spawn("serve", "--port", 0, stderr=subprocess.PIPE) as process:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)", process.stderr.readline())[1]
            assert Client(port).get("/health").json() == {"status": "ok"}
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_metrics_count_requests_by_route_and_age_each_source(tmp_path):
    store = Home(tmp_path).store

    def samples(client, name):
        families = text_string_to_metric_families(client.get("/metrics").text)
        found = (each for family in families for each in family.samples if each.name == name)
        return {tuple(each.labels.values()): each.value for each in found}

    def refresh(source, status, hours_ago, work="playlists"):
        when = datetime.now(UTC) - timedelta(hours=hours_ago)
        return {"source": source, "work": work, "status": status, "stored_at": when}

    rows = [refresh("cms", "ok", 9), refresh("cms", "partial", 2), refresh("cms", "blocked", 1)]
    rows += [refresh("cms", "ok", 0, "previews"), refresh('a "dead" feed', "failed", 1)]
    with serving(tmp_path) as client:
        assert samples(client, "linernotes_refresh_age_seconds") == {}
        store.rewrite(REFRESHES, lambda: REFRESHES.rows(rows))
        ages = samples(client, "linernotes_refresh_age_seconds")
        assert ages == {("cms",): pytest.approx(7200, abs=120), ('a "dead" feed',): float("inf")}
        before = Counter(samples(client, "linernotes_request_seconds_count"))
        for path in ("/health", "/made-up", "/made-up-too", "/tracks/similar"):
            client.get(path)
        assert Counter(samples(client, "linernotes_request_seconds_count")) - before == {
            ("/metrics", "200"): 1,
            ("/health", "200"): 1,
            ("other", "404"): 2,
            ("/tracks/similar", "422"): 1,
        }


@pytest.mark.parametrize("lost", ["linernotes.toml", f"tables/tracks/_delta_log/{0:020}.json"])
def test_health_fails_until_a_lost_file_is_back(tmp_path, lost):
    add(Home(tmp_path).store, [playlist("p", [Track("t", "Take", ("Unit",))])])
    with serving(tmp_path) as client:
        (tmp_path / lost).rename(tmp_path / "aside")
        assert client.get("/health").status_code == 503
        (tmp_path / "aside").rename(tmp_path / lost)
        assert client.get("/health").json() == {"status": "ok"}
