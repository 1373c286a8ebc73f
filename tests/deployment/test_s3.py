"""Tables on a real S3 server, SeaweedFS. Each home stands for a machine: they share no lock."""

import json
import os
import pickle
import socket
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyarrow.fs import LocalFileSystem, S3FileSystem

from linernotes import FeatureStore
from linernotes.features.audio.decoding import decode
from linernotes.features.audio.streaming import s3_clip
from linernotes.home import Home
from linernotes.pipelines.feeds.refreshing import refresh_feed
from linernotes.pipelines.ingest.importing import import_files
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.pipelines.sources.services.clients import Services
from linernotes.warehouse import s3
from linernotes.warehouse.storage import Storage
from linernotes.warehouse.tables import TAG_EMBEDDINGS
from tests.cli import Cli
from tests.deployment.servers import free_ports, program, serving
from tests.samples import add, add_feed, playlist, query, write_catalogue, write_jsonl, write_tone

KEY, SECRET = "test-key", "never-shown-secret"


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    identity = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [program("weed"), "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}"]
    command += [
        f"-s3.config={folder}/s3.json",
        "-s3.port.iceberg=0",
        "-master.telemetry=false",
        "-master.peers=none",
    ]
    command += ["-master.volumeSizeLimitMB=64", *(f"-{name}={port}" for name, port in ports.items())]
    url = f"http://127.0.0.1:{ports['s3.port']}"

    def create_bucket():
        socket.create_connection(("127.0.0.1", ports["s3.port"])).close()
        client = S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            region="us-east-1",
            endpoint_override=url,
            allow_bucket_creation=True,
        )
        client.create_dir("music/ready")

    with serving(command, folder / "log", create_bucket, cwd=folder):
        yield url


@pytest.fixture
def homes(endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    storage = {"tables": f"s3://music/{uuid.uuid4().hex}", "s3_endpoint": endpoint}
    homes = [Cli(tmp_path / name) for name in ("one", "other")]
    for cli in homes:
        cli.configure(storage=storage, tags={"encoder": "imported:none"})
    return homes


@pytest.mark.slow
def test_what_one_home_stores_another_queries_and_maintains(homes, tmp_path):
    one, other = homes
    one("import", write_catalogue(tmp_path / "in"))
    one("run", "audio_embeddings")
    add(Home(other.home).store, [playlist("late")])
    assert [
        row["files_deleted"] for row in other.json("maintain", "--keep-days", 0) if row["table"] == "tracks"
    ] == [2]
    assert one.sql("SELECT count(*) FROM playlists") == [(31,)]
    assert other.sql("SELECT count(DISTINCT track_id) FROM similar_tracks('rock-0', 20)") == [(8,)]
    assert len(FeatureStore(other.home).track_features(["rock-0"])["embedding"][0]) == 256
    assert not (one.home / "tables").exists()
    assert not [
        file for file in tmp_path.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()
    ]


@pytest.mark.slow
def test_two_writers_lose_and_double_nothing(homes):
    def write(name, store):
        for step in range(6):
            words = [f"shared {step}", f"{name} {step}"]
            store.append(
                TAG_EMBEDDINGS,
                TAG_EMBEDDINGS.rows({"word": w, "dimensions": 1, "embedding": [1]} for w in words),
            )

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, "ab", [Home(cli.home).store for cli in homes]))
    assert homes[0].sql("SELECT count(*), count(DISTINCT word) FROM tag_embeddings") == [(18, 18)]


@pytest.mark.slow
def test_a_writer_that_is_overtaken_looks_again(homes, monkeypatch):
    one, other = (Home(cli.home).store for cli in homes)
    one.append(TAG_EMBEDDINGS, TAG_EMBEDDINGS.rows([{"word": "first", "dimensions": 1}]))
    rows, layout = TAG_EMBEDDINGS.rows([{"word": "raced", "dimensions": 1}]), type(one.layout)
    check_log = layout.check_log

    def overtake(self, name):
        monkeypatch.setattr(layout, "check_log", check_log)
        other.append(TAG_EMBEDDINGS, rows)

    one.connect().close()  # so that the next look at the log is the commit's own
    monkeypatch.setattr(layout, "check_log", overtake)
    assert one.append(TAG_EMBEDDINGS, rows) == 0
    assert homes[0].sql("SELECT count(*) FROM stored.tag_embeddings") == [(2,)]


def test_missing_or_wrong_keys_and_hidden_local_tables_are_named(homes, monkeypatch):
    one, other = homes
    (other.home / "tables" / "tracks").mkdir(parents=True)
    assert "would hide" in other.error("status")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert "Cannot reach the tables at s3://music/" in one.error("status")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "missing: AWS_SECRET_ACCESS_KEY" in one.error("status")


@pytest.mark.slow
def test_audio_is_read_from_s3_also_by_a_worker(homes, tmp_path):
    storage = Home(homes[0].home).store.layout.storage
    storage.path("s3://music/a b.wav").write_bytes(write_tone(tmp_path / "a.wav").read_bytes())
    places = {
        "here": "a.wav",
        "there": "s3://music/a b.wav",
        "gone": "s3://music/gone.wav",
        "web": "http://127.0.0.1/a.mp3",
    }
    home = Home(homes[0].home)
    listed = [{"id": "p", "tracks": [{"id": name, "audio": place} for name, place in places.items()]}]
    import_files(home, "files", [write_jsonl(tmp_path / "p.jsonl", listed)], [], [])
    embed_missing_tracks(Services(home), home.settings.refresh.misses_before())
    statuses = dict(query(home.store, "SELECT track_id, status FROM previews"))
    assert statuses == {"here": "ok", "there": "ok", "gone": "retry", "web": "no_preview"}
    assert query(home.store, "SELECT count(DISTINCT embedding) FROM audio_embeddings") == [(1,)]
    sent = pickle.dumps(s3_clip("there", places["there"], storage).open)
    assert len(sent) < 1000 and SECRET.encode() not in sent
    assert len(decode(pickle.loads(sent)())) == 51_200


def test_the_hosts_environment_is_left_alone(monkeypatch):
    """No real client is made here, since the variable that keeps tests from a metadata service is unset."""
    given = {}
    monkeypatch.setattr(
        "pyarrow.fs.S3FileSystem", lambda **options: given.update(options) or LocalFileSystem()
    )
    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    before = dict(os.environ)
    s3._client.__wrapped__("http://127.0.0.1:1", "eu-west-3", KEY, SECRET)
    assert dict(os.environ) == before
    assert (given["access_key"], given["secret_key"], given["region"]) == (KEY, SECRET, "eu-west-3")


def test_delta_never_looks_for_a_metadata_service(bystander, monkeypatch):
    """Amazon's SDK logs where it looks for a region, even while it may not ask there."""
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.delenv("AWS_ENDPOINT_URL", raising=False)
    options = Storage("s3://music", s3_region="eu-west-3").delta_options()
    assert options["AWS_ENDPOINT_URL"] == "https://s3.eu-west-3.amazonaws.com"
    options |= {"AWS_ENDPOINT_URL": bystander.url, "AWS_ALLOW_HTTP": "true"}
    program = f"import deltalake; deltalake.DeltaTable('s3://music/t', None, {options})"
    environment = {"AWS_EC2_METADATA_DISABLED": "true", "RUST_LOG": "debug"}
    ran = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert bystander.requests and "DEBUG" in ran.stderr and "imds" not in ran.stderr.lower()


def test_a_feed_on_s3_is_read_with_the_keys_of_a_profile(endpoint, cli, tmp_path, monkeypatch):
    (tmp_path / "keys").write_text(f"[cms]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    cli.configure(storage={"s3_endpoint": endpoint})
    add_feed(cli, path="s3://music/drop/")
    home = Home(cli.home)

    def refresh(**changes):
        return refresh_feed(home, home.settings.feeds[0].model_copy(update=changes), 0.3)

    assert "S3 needs credentials" in refresh().detail
    monkeypatch.setenv("AWS_PROFILE", "cms")
    assert (refresh().status, refresh(path="s3://no-such-bucket/drop").status) == ("idle", "failed")
    drop = home.store.layout.storage.path("s3://music/drop")
    (drop / "2026-03-01/a b.csv").write_bytes(b"playlist_id,track_id,audio\np,t,clips/t.wav\n")
    (drop / "2026-03-02/a b.csv").write_bytes(b"playlist_id,track_id\n,u\n")
    assert refresh().detail.startswith("s3://music/drop/2026-03-02/a b.csv, line 2")
    assert refresh().status == "idle"
    (drop / "2026-03-02/a b.csv").write_bytes(b"playlist_id,track_id\np,u\n")
    assert refresh(path="s3://music/drop/*-02").n_changed == 1
    assert refresh(path="s3://music/drop/2026-03-01/a b.csv", name="one").n_changed == 1
    history = "SELECT track_ids, day(valid_from) FROM playlist_history WHERE source = 'cms' ORDER BY 2"
    assert query(home.store, history) == [(["t"], 1), (["u"], 2)]
    assert query(home.store, "SELECT max(audio_path) FROM tracks") == [
        ("s3://music/drop/2026-03-01/clips/t.wav",)
    ]
