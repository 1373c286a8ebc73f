"""Dagster's history in a real PostgreSQL."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from linernotes.home import Home
from linernotes.pipelines.dagster_instance.instance import POSTGRES_VARIABLE
from linernotes.pipelines.feeds.refreshing import refresh_feed
from tests.deployment.servers import free_ports, program, serving
from tests.samples import add_feed, query, write_catalogue

psycopg2 = pytest.importorskip("psycopg2")
PASSWORD = "never-shown-secret"


@pytest.fixture
def url():
    initdb = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin")))
    [port] = free_ports(1)
    url = f"postgresql://dagster:{PASSWORD}@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory() as scratch:
        folder, options = Path(scratch), {"cwd": scratch}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        (folder / "password").write_text(PASSWORD)
        create = [
            initdb,
            "data",
            "--username=dagster",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--no-sync",
            "-EUTF8",
        ]
        subprocess.run(create, check=True, capture_output=True, **options)
        server = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with serving(
            server, folder / "log", lambda: psycopg2.connect(url).close(), signal.SIGQUIT, **options
        ):
            yield url


def test_runs_are_recorded_there_and_the_password_nowhere(cli, url, tmp_path, monkeypatch):
    cli.configure(storage={"history": "postgres"})
    assert POSTGRES_VARIABLE in cli.error("status")
    monkeypatch.setenv(POSTGRES_VARIABLE, url.replace(PASSWORD, f"{PASSWORD}2"))
    refusal = cli.error("status")
    assert "password authentication failed" in refusal and PASSWORD not in refusal
    monkeypatch.setenv(POSTGRES_VARIABLE, url.replace(PASSWORD, f"{PASSWORD}/2"))
    refusal = cli.error("status")
    assert "percent-encoded" in refusal and PASSWORD not in refusal

    monkeypatch.setenv(POSTGRES_VARIABLE, url)
    cli("import", write_catalogue(tmp_path, audio=False))
    cli("run", "dataset")
    assert [row["asset"] for row in cli.json("status") if row["materialized_at"]] == ["playlists", "dataset"]
    with psycopg2.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT pipeline_name, status, strpos(run_body, %s) FROM runs ORDER BY id", [PASSWORD])
        assert cursor.fetchall() == [("cli_import", "SUCCESS", 0), ("cli_run", "SUCCESS", 0)]
    assert not list(cli.home.rglob("*.db"))
    assert not [
        file for file in cli.home.rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()
    ]


def test_a_query_is_a_feed_and_its_url_is_shown_nowhere(cli, url, monkeypatch, warnings):
    with psycopg2.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute("""CREATE SEQUENCE s; CREATE TABLE rows AS SELECT 7 AS playlist_id, '100% "Jazz", é' AS
            playlist_title, n AS track_id, ARRAY['jazz', 'bop'] AS tags FROM generate_series(1, 3) n""")
    add_feed(
        cli,
        query="SELECT * FROM rows WHERE playlist_title LIKE '1%' ORDER BY track_id",
        database_variable="CMS_URL",
    )
    home = Home(cli.home)

    def refresh(address, **changes):
        monkeypatch.setenv("CMS_URL", address)
        return refresh_feed(home, home.settings.feeds[0].model_copy(update=changes), 0.3).detail

    assert "password authentication failed" in refresh(url.replace(PASSWORD, f"{PASSWORD}2"))
    assert "percent-encoded" in refresh(url.replace("://", ":/"))
    assert '"nothing" does not exist' in refresh(url, query='SELECT * FROM "nothing"')
    assert "read-only" in refresh(url, query="SELECT nextval('s')")
    assert refresh(url) is None
    assert query(home.store, "SELECT playlist_id, title, track_ids FROM playlists") == [
        ("7", '100% "Jazz", é', ["1", "2", "3"])
    ]
    assert query(home.store, "SELECT DISTINCT tag FROM track_tags ORDER BY 1") == [("bop",), ("jazz",)]
    shown = warnings.text + str(query(home.store, "FROM refreshes") + query(home.store, "FROM feed_files"))
    assert PASSWORD not in shown and "127.0.0.1" not in shown
