import os
import shutil
import subprocess
import sys
import time
from datetime import datetime, timedelta

import duckdb
import pytest

from benchmarks.damage import SILENT, damage_copies
from linernotes import FeatureStore
from linernotes.pipelines.sources.records import Track
from linernotes.runtime.atomic import replacing
from linernotes.warehouse.maintenance import maintain
from linernotes.warehouse.store import Store
from tests.cli import Cli
from tests.samples import add, playlist, query, write_catalogue

READER = """
import duckdb, pathlib, sys
reads = 0
while not pathlib.Path(sys.argv[2]).exists():
    with duckdb.connect(sys.argv[1], read_only=reads % 2 == 0) as db:
        [(playlists, versions, orphans)] = db.execute('''
            SELECT count(DISTINCT playlist_id), count(DISTINCT description), count(*) - count(tracks.track_id)
            FROM playlists JOIN playlist_tracks USING (source, playlist_id) LEFT JOIN tracks USING (track_id)
        ''').fetchall()
        assert (playlists, versions, orphans) == (20, 1, 0), (playlists, versions, orphans)
        print(db.execute("SELECT min(description) FROM playlists").fetchall()[0][0], flush=True)
    reads += 1
"""


def edition(number):
    return [playlist(f"p{n}", [Track(f"t{number}-{n}")], f"Edition {number}") for n in range(20)]


def data_files(store, table):
    return sorted(store.layout.table(table).glob("*.parquet"))


def test_compaction_keeps_the_rows_and_a_week_of_files_for_open_readers(store):
    for number in range(4):
        add(store, edition(number))
    folder = store.layout.table("playlist_snapshots")
    orphan = folder / "part-00000-never-committed.parquet"
    orphan.write_bytes(b"left by a killed writer")
    month_ago = time.time() - 30 * 86_400
    for file in data_files(store, "playlist_snapshots"):
        os.utime(file, (month_ago, month_ago))  # written long ago, but replaced only now
    history = "FROM playlist_history ORDER BY ALL"
    before = query(store, history)

    with duckdb.connect(store.publish(), read_only=True) as reader:
        outcomes = {outcome.table: outcome for outcome in maintain(store, 7)}
        maintain(store, 7)
        assert reader.execute(history).fetchall() == before
    assert (outcomes["tracks"].files_before, outcomes["tracks"].files_after) == (4, 1)
    assert (orphan.exists(), len(data_files(store, "playlist_snapshots"))) == (False, 5)
    assert (store.layout.unclaimed("playlist_snapshots") / orphan.name).exists()

    maintain(store, 0)
    assert len(data_files(store, "playlist_snapshots")) == 1
    with duckdb.connect(store.layout.database, read_only=True) as reader:
        assert reader.execute(history).fetchall() == before


@pytest.mark.slow
def test_a_reader_in_a_loop_sees_no_error_and_no_half_written_state(store, tmp_path):
    add(store, edition(0))
    command = [sys.executable, "-I", "-c", READER, store.publish(), tmp_path / "stop"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as reader:
        try:
            for number in range(1, 6):
                add(store, edition(number))
                store.publish()
                maintain(store, 7)
                assert f"Edition {number}\n" in reader.stdout
        finally:
            (tmp_path / "stop").touch()
        reader.communicate()
    assert reader.returncode == 0


def cut(file):
    file.write_bytes(file.read_bytes()[:100])


def flip(file):
    """One letter of a value, which leaves the file readable."""
    file.write_bytes(file.read_bytes().replace(b"t0-0", b"t0-X"))


def empty(file):
    file.write_bytes(b"")


def misspell(file):
    file.write_bytes(file.read_bytes().replace(b'"add"', b'"adx"'))


@pytest.mark.parametrize("damage", [cut, flip, os.remove])
def test_a_damaged_file_is_named_and_loses_nothing_else(cli, store, damage):
    add(store, edition(0))
    [file] = data_files(store, "tracks")
    add(store, edition(1))
    damage(file)
    assert file.name in cli.error("maintain", "--keep-days", 0)
    if damage is flip:
        assert file.name in cli.error("delete", "--track", "t1-1")
    else:
        assert "linernotes maintain" in cli.error("sql", "FROM tracks")
    assert cli.sql("SELECT count(*) FROM playlist_history") == [(40,)]

    cli("maintain", "--set-aside")
    assert cli.sql("SELECT count(*) FROM tracks") == [(20,)]
    assert (cli.home / "damaged/tracks" / file.name).exists()


@pytest.mark.parametrize(
    ("damage", "has_checksums"),
    [(empty, True), (misspell, True), (os.remove, True), (empty, False), (misspell, False)],
)
def test_a_damaged_log_is_named_and_its_table_works_again_once_restored(cli, store, damage, has_checksums):
    add(store, edition(0)[:10])
    add(store, edition(0)[10:])
    if not has_checksums:
        shutil.rmtree(store.layout.table("tracks") / "_checksums")
        (cli.home / "format.json").write_text('{"format_version": 1}')
    log = store.layout.table("tracks") / "_delta_log" / f"{1:020}.json"
    backup = log.read_bytes()
    damage(log)
    assert "tracks/_delta_log" in cli.error("maintain", "--keep-days", 0)
    assert "tracks/_delta_log" in cli.error("sql", "SELECT count(*) FROM tracks")
    assert cli.sql("SELECT count(*) FROM playlists") == [(20,)]
    log.write_bytes(backup)
    assert cli.sql("SELECT count(*) FROM tracks") == [(20,)]


@pytest.mark.slow
def test_a_changed_byte_is_found_or_does_no_harm(trained):
    trained("maintain")
    outcomes = damage_copies(trained.home, 6)
    assert len(outcomes) == 6
    assert not any(counts[SILENT] for counts in outcomes.values())
    assert all(outcomes[kind]["found"] for kind in ("commit", "data", "model"))


def test_the_newest_row_wins_after_the_clock_has_stepped_back(store, monkeypatch):
    class Tomorrow(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=1)

    with monkeypatch.context() as patch:
        patch.setattr("linernotes.warehouse.store.datetime", Tomorrow)
        add(store, [playlist("p", [Track("t", title="Old")])])
    add(store, [playlist("p", [Track("t", title="New")])])
    assert query(store, "SELECT title FROM tracks") == [("New",)]


def test_a_killed_export_is_cleared_and_a_live_one_is_left(cli, store, tmp_path):
    add(store, edition(0))
    export = f"""
import os, sys
from linernotes.cli.main import main
from linernotes.warehouse import catalog
catalog.add_comments = lambda db, kind, _: kind == "TABLE" and os._exit(9)
main(["export", {str(tmp_path / "out.duckdb")!r}, "--home", {str(cli.home)!r}])"""
    assert subprocess.run([sys.executable, "-I", "-c", export]).returncode == 9
    assert list(tmp_path.glob(".out.duckdb.*"))
    with replacing(cli.home / "live.txt") as live:
        live.touch()
        cli("maintain")
        assert list(tmp_path.rglob(".*.partial*")) == [live]


@pytest.mark.slow
def test_vectors_that_were_set_aside_are_embedded_again(trained):
    before = trained.sql("SELECT track_id, embedding FROM audio_embeddings ORDER BY 1")
    cut(next(trained.home.glob("tables/audio_embeddings/*.parquet")))
    assert "audio_embeddings" in trained.error("run")
    trained("maintain", "--set-aside")
    trained("run", "audio_embeddings")
    assert trained.sql("SELECT track_id, embedding FROM audio_embeddings ORDER BY 1") == before
    trained("run", "training_set")
    [(run_id,)] = trained.sql("SELECT run_id FROM training_runs")
    assert FeatureStore(trained.home).training_set_of(run_id).to_arrow()["audio"].null_count == 0
    trained("maintain")


def test_files_that_only_a_training_run_needs_are_verified_and_outlive_a_lost_record(trained):
    [pinned] = trained.home.glob("tables/tracks/*.parquet")
    add(Store(trained.home), edition(0))
    trained("maintain", "--keep-days", 0)
    content = pinned.read_bytes()
    cut(pinned)
    assert pinned.name in trained.error("maintain")
    pinned.write_bytes(content)
    cut(next(trained.home.glob("tables/training_sets/*.parquet")))
    assert "Nothing is vacuumed" in trained("maintain", "--set-aside", "--keep-days", 0).stderr
    assert pinned.exists()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if (
        sys.platform != "linux"
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]).returncode
    ):
        pytest.skip("needs the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("free", [0, 2**14, 2**18])
def test_a_full_disk_is_named_and_loses_nothing(small_disk, tmp_path, free):
    cli = Cli(small_disk / "home")
    cli("import", write_catalogue(tmp_path, count=5, audio=False))
    more = write_catalogue(tmp_path, count=30, audio=False)
    space = os.statvfs(small_disk)
    (small_disk / "filler").write_bytes(bytes(space.f_bavail * space.f_frsize - free))
    assert "The disk is full" in cli.error("import", more)
    (small_disk / "filler").unlink()
    assert cli.sql("SELECT count(*) FROM playlists")[0] in [(5,), (30,)]
    cli("import", more)
    cli("maintain")
    assert cli.sql("SELECT count(*) FROM playlists") == [(30,)]
