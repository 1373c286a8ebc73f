"""Ctrl-C, hostile text, damaged records and read-only homes."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import duckdb
import pytest

from linernotes.cli import sql_shell
from linernotes.home import Home
from linernotes.pipelines.dagster_instance.history import forget_runs
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.warehouse.snapshot import Snapshot
from tests.cli import Cli
from tests.released.home import FROZEN, build_home
from tests.samples import write_jsonl

# One task of hours, during which DuckDB itself looks for no signal.
ENDLESS = "SELECT sum(hash(a.range * b.range)) AS n FROM range(1000000) a, range(1000000) b"
STEERING = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e"
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture(scope="module")
def _imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    cli = Cli(folder / "home")
    cli.configure(tags={"encoder": "imported:none"})
    tracks = [{"id": "t", "title": STEERING, "artists": [f"Eve{STEERING}"], "tags": [f"rock{STEERING}"]}]
    playlists = [
        {"id": f"p{STEERING}", "title": f"Rock{STEERING}", "description": STEERING, "tracks": tracks},
        {"id": f"bare{STEERING}", "title": "Bare", "tracks": [{"id": "u", "audio": f"gone{STEERING}.mp3"}]},
    ]
    assert not CONTROL.search(cli("import", write_jsonl(folder / "playlists.jsonl", playlists)).output)
    return cli.home


@pytest.fixture
def imported(_imported, tmp_path):
    return Cli(shutil.copytree(_imported, tmp_path / "home"))


@contextmanager
def ctrl_c_during_the_endless_query(monkeypatch):
    execute, pressed = duckdb.DuckDBPyConnection.execute, []

    def press():
        pressed.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    def watched(db, query, *arguments):
        if (ENDLESS in query and "VIEW" not in query) or query.startswith("CREATE TABLE new.playlists "):
            threading.Timer(0.2, press).start()
        return execute(db, query, *arguments)

    monkeypatch.setattr(duckdb.DuckDBPyConnection, "execute", watched)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    yield
    signal.signal(signal.SIGINT, usual)
    assert time.monotonic() - pressed[0] < 3


@pytest.mark.parametrize("command", ["sql", "export"])
def test_ctrl_c_stops_a_query_at_once_and_leaves_no_file(imported, tmp_path, monkeypatch, command):
    connect = Snapshot.connect

    def with_an_endless_view(snapshot):
        return connect(snapshot).execute(f"CREATE OR REPLACE VIEW playlists AS {ENDLESS}")

    monkeypatch.setattr(Snapshot, "connect", with_an_endless_view)
    arguments = {"sql": [ENDLESS, "--out", tmp_path / "out.csv"], "export": [tmp_path / "out.duckdb"]}
    with ctrl_c_during_the_endless_query(monkeypatch):
        result = imported.invoke(command, *arguments[command])
    assert (result.exit_code, result.stderr.count("\n")) == (130, 1)
    assert list(tmp_path.iterdir()) == [imported.home]


@pytest.mark.parametrize("is_typed", [True, False])
def test_after_ctrl_c_the_shell_goes_on_and_a_script_does_not(monkeypatch, capsys, is_typed):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: is_typed)
    lines = iter([f"{ENDLESS};", "SELECT 6 * 7;", ".quit"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    with duckdb.connect() as db, ctrl_c_during_the_endless_query(monkeypatch):
        try:
            went_on = sql_shell.shell(db, "csv")
        except KeyboardInterrupt:
            went_on = False
    assert went_on == ("42" in capsys.readouterr().out) == is_typed


def test_no_control_character_of_a_playlist_reaches_the_terminal(imported, _imported, monkeypatch):
    query = "SELECT playlist_id, [playlist_id] AS listed, {'id': playlist_id} AS nested FROM playlists"
    results = [
        imported("sql", query),
        imported("sql", query, "--format", "json"),
        imported("caption", _imported.parent / "playlists.jsonl"),
        imported.invoke("search", "rock"),
        imported.invoke("sql", "SELECT playlist_id::INT FROM playlists"),
        imported.invoke("caption", f"absent{STEERING}"),
    ]
    assert all("owned" in result.output for result in results)
    assert not [result.output for result in results if CONTROL.search(result.output)]
    assert f"p{STEERING}" in {row["playlist_id"] for row in json.loads(results[1].stdout)}


def test_csv_is_escaped_only_for_a_terminal(monkeypatch, capsys):
    for is_terminal in (True, False):
        monkeypatch.setattr(sys.stdout, "isatty", lambda is_terminal=is_terminal: is_terminal)
        sql_shell.print_query(duckdb.connect(), "SELECT ? AS text", "csv", STEERING)
        assert (STEERING in capsys.readouterr().out) != is_terminal


@pytest.mark.parametrize("file", ["history/runs.db", "history/runs/index.db", "schedules/schedules.db"])
def test_damaged_history_gives_a_remedy_that_works(imported, file):
    for each in imported.home.glob(f"dagster/{file}*"):
        each.write_bytes(b"damaged" * 1000)
    result = imported.invoke("status")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert f"delete the folders `history` and `schedules` in {imported.home}/dagster" in result.stderr
    for name in ("history", "schedules"):
        shutil.rmtree(imported.home / "dagster" / name)
    assert imported.json("status")[0]["rows"] == 2


def test_damaged_alerts_and_dagster_settings_give_one_line(imported, webhook):
    (imported.home / "alerts.json").write_bytes(b'["\xff')
    assert re.fullmatch(r".*alerts.json was damaged and is written again.*\n", imported("status").stderr)
    assert json.loads((imported.home / "alerts.json").read_bytes()) == webhook() == []
    (imported.home / "dagster/dagster.yaml").write_text("telemetry: [")
    assert "dagster.yaml is damaged: correct it, or delete it" in imported.error("status")


def test_old_runs_are_forgotten_but_not_a_guests_or_when_an_asset_was_made(imported):
    home, made = Home(imported.home), imported.json("status")[0]["materialized_at"]
    with open_instance(home) as instance:
        [ours] = instance.get_runs()
        theirs = dg.JobDefinition(graph_def=dg.GraphDefinition("theirs")).execute_in_process(
            instance=instance
        )
    assert [forget_runs(home, days) for days in (1, 0, 0)] == [0, 1, 0]
    with open_instance(home) as instance:
        assert [run.run_id for run in instance.get_runs()] == [theirs.run_id]
    assert not list(home.path.rglob(f"{ours.run_id}*"))
    assert made and imported.json("status")[0]["materialized_at"] == made


def answers(home, out):
    """Of each command and call that only reads."""
    from linernotes import Captioner, FeatureStore

    cli, features = Cli(home), FeatureStore(home)
    cli("export", out)
    with duckdb.connect(out, read_only=True) as db:
        exported = db.sql("SELECT playlist_id, title FROM playlists ORDER BY ALL").fetchall()
    tables = [
        features.track_features(["rock-0"]).select(["track_id", "title", "tags"]),
        features.playlist_features(["p0"]).select(["playlist_id", "title"]),
        features.similar_tracks("rock-0", 2),
        features.search_playlists("rock", 2),
        features.training_set().to_arrow("train").select(["playlist_id"]),
    ]
    return [
        exported,
        cli.sql("SELECT count(*) FROM playlist_tracks"),
        [(row["asset"], row["rows"], row["materialized_at"]) for row in cli.json("status")],
        cli.json("caption", "p0"),
        [each.title for each in Captioner(home).caption([{"id": "rock-0"}])],
        *(table.to_pylist() for table in tables),
    ]


def print_answers(homes):
    for home in map(Path, homes):
        with pytest.raises(PermissionError):
            (home / "probe").touch()
        assert "is read-only" in Cli(home).error("import", home.with_suffix(".jsonl"))
        print(json.dumps(answers(home, home.with_suffix(".duckdb"))))


@pytest.mark.skipif(os.geteuid() == 0 and not shutil.which("setpriv"), reason="root may write anywhere")
@pytest.mark.slow
def test_a_read_only_home_answers_as_a_writable_one_also_if_old_or_moved(tmp_path):
    old = build_home(FROZEN[0], tmp_path / "old")
    used = shutil.copytree(old, tmp_path / "used")
    expected = json.dumps(answers(used, tmp_path / "expected.duckdb"))
    assert all(json.loads(expected))
    homes = [old, used.rename(tmp_path / "moved")]
    for home in homes:
        write_jsonl(home.with_suffix(".jsonl"), [{"id": "new", "title": "New", "tracks": [{"id": "t"}]}])
    script = f"from {__name__} import print_answers; print_answers({list(map(str, homes))})"
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    subprocess.run(["chmod", "-R", "a-w", *homes], check=True)
    try:
        result = subprocess.run(
            [*as_a_user, sys.executable, "-c", script],
            cwd=Path(__file__).parents[3],
            capture_output=True,
            text=True,
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", *homes], check=True)
    assert result.stdout.splitlines() == [expected, expected], result.stderr
