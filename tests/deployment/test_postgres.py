"""Dagster's history in a real PostgreSQL."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from linernotes.pipelines.operations.instance import POSTGRES_VARIABLE
from tests.deployment.servers import free_ports, program, serving
from tests.samples import write_catalogue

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
