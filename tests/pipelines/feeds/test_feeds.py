"""Feeds of files on this disk, and of a query. `tests/deployment` has those on S3 and PostgreSQL."""

import os
import random
import sqlite3
import time
import tomllib
from datetime import UTC, datetime

import dagster as dg
import pytest

from linernotes.errors import SettingsMistake
from linernotes.home import Home
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.defs.graph import dagster_definitions
from linernotes.pipelines.feeds.listing import FeedFile, list_files
from linernotes.pipelines.feeds.refreshing import refresh_feed
from linernotes.pipelines.health.alerts import find_problems
from linernotes.pipelines.ingest.importing import import_files
from linernotes.settings.file import Settings, read_settings, render_settings
from tests.samples import add_feed, query

HISTORY = """SELECT playlist_id, title, track_ids, valid_from, valid_to FROM playlist_history
    ORDER BY playlist_id, valid_from"""


def table(day, playlists=range(6), tracks=4, dated=False):
    """Each playlist moves on by a track every few days."""
    header, date = (",snapshot_date", f",2026-03-{day:02}") if dated else ("", "")
    rows = [
        f"p{p},Mix {p},t{p}-{day // (p + 1) + n},Band {p}{date}\n" for p in playlists for n in range(tracks)
    ]
    return f"playlist_id,playlist_title,track_id,artist{header}\n{''.join(rows)}"


def land(home, name, text):
    (path := home.path / "drop" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def refresh(home, max_loss=0.3):
    return refresh_feed(home, home.settings.feeds[0], max_loss)


def statuses(home):
    return dict(query(home.store, "SELECT parse_filename(path), status FROM feed_files"))


@pytest.fixture
def fed(cli):
    def configure(**feed):
        add_feed(cli, **({"path": "drop/"} if "query" not in feed else {}) | feed)
        return Home(cli.home)

    return configure


def test_a_month_of_files_in_disorder_and_a_kill_give_the_history_of_plain_imports(
    cli, fed, tmp_path, webhook
):
    home, days = fed(), [day for day in range(3, 32) if datetime(2026, 3, day).weekday() < 5]
    random.Random(0).shuffle(days)
    texts = {day: table(day) for day in [2, *days]}
    texts[9] = "playlist_id,track_id\n,t1\n"
    texts[20] = table(20, range(5), tracks=1) + table(20, [5]).partition("\n")[2]
    for day in [2, *days[:8]]:
        land(home, f"2026-03-{day:02}.csv", texts[day] if day != 2 else table(25))
    refresh(home)
    for day in [2, *days[8:]]:
        land(home, f"2026-03-{day:02}.csv", texts[day])
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in (home.path / "drop").iterdir()}

    version = home.store.layout.version("playlist_snapshots")
    run = cli.fork("run", "playlists")
    while home.store.layout.version("playlist_snapshots") < version + 5:
        assert run.is_alive()
        time.sleep(0.02)
    run.kill()
    run.join()
    assert 9 < len(statuses(home)) < len(texts)
    cli.invoke("run", "playlists")

    plain = Home(tmp_path / "plain")
    for day in (good := sorted(texts.keys() - {9, 20})):
        (tmp_path / f"{day}.csv").write_text(table(day, dated=True))
    import_files(plain, "cms", [tmp_path / f"{day}.csv" for day in good], [], [])
    assert query(home.store, HISTORY) == query(plain.store, HISTORY) and len(query(plain.store, HISTORY)) > 40
    odd = {name: status for name, status in statuses(home).items() if status != "ok"}
    assert odd == {"2026-03-09.csv": "bad", "2026-03-20.csv": "blocked"}
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in before}
    assert "2026-03-09.csv, line 2" in cli.error("status", "--strict")
    assert [sum(name in alert["cause"] for alert in webhook()) for name in odd] == [1, 1]


def test_a_file_is_read_again_only_if_its_bytes_change(fed):
    home = fed()
    path = land(home, "all.csv", table(1))
    os.utime(path, (1e9, 1e9))
    assert [refresh(home).status for _ in range(2)] == ["ok", "idle"]
    os.utime(path, (1.1e9, 1.1e9))
    assert refresh(home).n_changed == 0
    assert query(home.store, "SELECT DISTINCT epoch(observed_at) FROM playlists") == [(1e9,)]
    path.write_text(table(1).replace("Mix 0", "Max 0"))
    os.utime(path, (1.1e9, 1.1e9))  # the same size and time as before
    refresh(home)
    assert query(home.store, "SELECT title, epoch(observed_at) FROM playlists WHERE playlist_id = 'p0'") == [
        ("Max 0", 1.1e9)
    ]


def test_what_is_still_being_written_waits(fed):
    home = fed(settle_seconds=60)
    for name in ("open.csv", ".hidden.csv", "_temporary/a.csv", "a.csv.part"):
        os.utime(land(home, name, table(1)), (1e9, 1e9))
    land(home, "young.csv", table(1))
    with (home.path / "drop/open.csv").open("a"):
        assert (refresh(home).status, statuses(home)) == ("idle", {})
    refresh(home)
    assert statuses(home) == {"open.csv": "ok"}


@pytest.mark.slow
def test_a_run_waits_for_a_file_that_has_just_landed(fed):
    home = fed(settle_seconds=0.5)
    land(home, "a.csv", table(1))
    assert refresh(home).n_changed == 6


@pytest.mark.parametrize("order", [(3, 2, 1), (1, 3, 2)])
def test_a_complete_feed_closes_absent_playlists_in_any_order(fed, order):
    home = fed(complete=True)
    for day in order:
        land(home, f"2026030{day}.csv", table(0, {1: [0, 1, 2], 2: [0, 1, 3], 3: [0, 2]}[day], 2))
        refresh(home, max_loss=1)
    spans = "SELECT playlist_id, day(valid_from), day(valid_to) FROM playlist_history ORDER BY ALL"
    assert query(home.store, spans) == [
        ("p0", 1, None),
        ("p1", 1, 3),
        ("p2", 1, 2),
        ("p2", 3, None),
        ("p3", 2, 3),
    ]


def test_a_loss_is_blocked_until_it_is_accepted_and_an_import_warns(fed, tmp_path, warnings):
    home = fed(complete=True)
    land(home, "2026-03-01.csv", table(1))
    land(home, "2026-03-02.csv", table(1, [0]))
    assert "cms would lose 83% of its playlists" in refresh(home).detail
    assert (refresh(home).status, len(query(home.store, "FROM playlists"))) == ("idle", 6)
    assert (refresh(home, max_loss=1).status, len(query(home.store, "FROM playlists"))) == ("ok", 1)
    for tracks in (4, 1):
        assert "files loses" not in warnings.text
        import_files(home, "files", [land(home, "../by-hand.csv", table(1, tracks=tracks))], [], [])
    assert "files loses 75% of its tracks, in 6 playlists" in warnings.text


@pytest.mark.slow
def test_deleted_and_purged_playlists_stay_out(cli, fed):
    home = fed()
    land(home, "2026-03-01.csv", table(1))
    refresh(home)
    cli("delete", "--playlist", "p0")
    cli("delete", "--playlist", "p1", "--purge")
    land(home, "2026-03-02.csv", table(2))
    assert refresh(home).status == "ok"
    assert query(home.store, "SELECT min(playlist_id), count(*) FROM playlists") == [("p2", 4)]


@pytest.mark.slow
def test_lists_in_dated_folders_continue_one_history(fed):
    home = fed(path="drop/*/2026-*")
    for name, song in [
        ("ann/2026-03-01", "A - One"),
        ("ann/2026-03-02", "B - Two"),
        ("bob/2026-03-03", "C - Three"),
    ]:
        land(home, f"{name}/mix.txt", f"{song}\n")
    land(home, "ann/notes.txt", "Not - This\n")
    refresh(home)
    versions = (
        "SELECT list(track_ids[1] ORDER BY valid_from) FROM playlist_history GROUP BY playlist_id ORDER BY 1"
    )
    assert query(home.store, versions) == [(["a :: one", "b :: two"],), (["c :: three"],)]


def test_the_homes_artists_show_which_side_of_a_line_is_the_artist(fed):
    home = fed()
    land(home, "2026-03-01.csv", table(1))
    land(home, "2026-03-02/mix.txt", "First Song - Band 1\nSecond Song - Band 2\n")
    refresh(home)
    assert query(home.store, "SELECT artist FROM tracks WHERE title LIKE '% Song' ORDER BY 1") == [
        ("Band 1",),
        ("Band 2",),
    ]


def test_a_snapshot_date_comes_before_the_path_and_a_future_path_is_bad(fed):
    home = fed()
    land(home, "2026-04-01.csv", table(5, dated=True))
    future = land(home, "2099-01-01.csv", table(6))
    assert "2099-01-01, is in the future" in refresh(home).detail
    assert query(home.store, "SELECT max(observed_at) FROM playlists") == [(datetime(2026, 3, 5),)]
    future.unlink()
    refresh(home)
    assert statuses(home) == {"2026-04-01.csv": "ok", "2099-01-01.csv": "removed"}


@pytest.mark.parametrize(
    ("below", "date"),
    [
        ("export_2026-03-05.csv", (2026, 3, 5)),
        ("20260305T103000Z.csv", (2026, 3, 5, 10, 30)),
        ("2026/03/05/part-00001.parquet", (2026, 3, 5)),
        ("year=2026/month=3/day=5/a.csv", (2026, 3, 5)),
        ("2026-03-01/2026-03-05 10.30.csv", (2026, 3, 5, 10, 30)),
        ("20269999.csv", (1970, 1, 1)),
        ("9120260305.csv", (1970, 1, 1)),
    ],
)
def test_dates_in_paths(below, date):
    assert FeedFile("", below, 0, "").date == datetime(*date, tzinfo=UTC)


def test_a_missing_folder_fails_and_the_home_is_no_feed(fed):
    home = fed()
    assert (refresh(home).status, "drop" in refresh(home).detail) == ("failed", True)
    feed = home.settings.feeds[0]
    assert "folder of its own" in refresh_feed(home, feed.model_copy(update={"path": "."}), 1).detail
    land(home, "a.csv", "")
    assert [each.below for each in list_files(home, feed.model_copy(update={"path": "drop/a.csv"}))] == [
        "a.csv"
    ]


def test_a_query_stores_what_changed_and_closes_what_is_absent(fed, tmp_path, monkeypatch):
    home = fed(query="SELECT *\nFROM rows", database_variable="CMS_URL", complete=True)
    assert refresh(home).detail == "$CMS_URL is not set"
    monkeypatch.setenv("CMS_URL", f"sqlite:///{tmp_path}/cms.db")
    with sqlite3.connect(tmp_path / "cms.db") as db:
        db.execute(
            "CREATE TABLE rows AS SELECT 1 AS playlist_id, 'a' AS track_id UNION VALUES (2, 'b'), (3, 'c')"
        )
    assert [refresh(home).n_changed for _ in range(2)] == [3, 0]
    with db:
        db.execute("UPDATE rows SET playlist_id = 2 WHERE track_id = 'c'")
    db.close()
    assert refresh(home).n_changed == 2
    assert query(home.store, "SELECT playlist_id, track_ids FROM playlists ORDER BY 1") == [
        ("1", ["a"]),
        ("2", ["b", "c"]),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[feeds]\nname = "a"\npath = "b"', "two brackets"),
        ('[[feeds]]\nname = "a"', "needs `path`, or else"),
        ('[[feeds]]\nname = "deezer"\npath = "b"', "no other feed or service"),
        ('[[feeds]]\nname = "a"\npath = "b"\ncomplet = true', "Did you mean `feeds.complete`"),
        ('[[feeds]]\nname = "a"\nquery = "b"\ndatabase_variable = "x://u:secret@h"', "database_variable"),
    ],
)
def test_mistakes_in_a_feeds_settings_are_named(tmp_path, text, cause):
    (file := tmp_path / "linernotes.toml").write_text(text)
    with pytest.raises(SettingsMistake, match=cause) as caught:
        read_settings(file)
    assert "secret" not in str(caught.value)


def test_feeds_survive_the_rendering_of_settings(fed):
    home = fed(complete=True)
    feeds = home.settings.feeds
    home.settings_file.write_text(render_settings(home.settings))
    assert read_settings(home.settings_file).feeds == feeds
    assert "feeds" not in tomllib.loads(render_settings(Settings()))


def test_a_dead_feed_is_overdue_and_a_dropped_one_is_forgotten(cli, fed):
    home = fed()
    land(home, "a.csv", table(1))
    refresh(home)
    assert refresh(home).status == "idle"
    with dg.DagsterInstance.ephemeral() as instance:
        assert not find_problems(home, instance, Names())
        cli.configure(refresh={"overdue_after_hours": 1e-9})
        [(good,)] = query(home.store, "SELECT stored_at FROM refreshes WHERE status = 'ok'")
        assert [each.key for each in find_problems(Home(cli.home), instance, Names())] == [
            f"cms:overdue:{good}"
        ]
        (home.path / "drop").rename(home.path / "moved")
        refresh(home)
        assert "from cms failed" in find_problems(home, instance, Names())[0].text
        home.settings_file.write_text("")
        assert not find_problems(Home(cli.home), instance, Names())


def test_the_sensor_sees_files_land_and_a_backfill_leaves_missing_days_missing(fed):
    home = fed()
    for day in (1, 2, 4):
        land(home, f"2026-03-0{day}.csv", table(day))
    defined, key = dagster_definitions(home.path, key_prefix="music"), dg.AssetKey(["music", "feed_cms"])
    days = defined.get_assets_def(key)
    assert (days.partitions_def.get_first_partition_key(), days.backfill_policy) == (
        "2026-03-01",
        dg.BackfillPolicy.single_run(),
    )
    with dg.DagsterInstance.ephemeral() as instance:

        def tick():
            return defined.resolve_sensor_def("music_watch_feeds")(dg.build_sensor_context(instance=instance))

        def backfill(last):
            tags = {
                "dagster/asset_partition_range_start": "2026-03-01",
                "dagster/asset_partition_range_end": last,
            }
            return dg.materialize(
                [days], None, instance, defined.resources, raise_on_error=False, tags=tags
            ).success

        request = tick()
        assert not backfill("2026-03-04") and backfill("2026-03-02")
        assert instance.get_materialized_partitions(key) == {"2026-03-01", "2026-03-02", "2026-03-04"}
        assert isinstance(tick(), dg.SkipReason)
        land(home, "2026-03-03.csv", table(3))
        assert tick().run_key != request.run_key
        assert (
            defined.resolve_job_def("music_refresh")
            .execute_in_process(
                request.run_config,
                instance,
                asset_selection=[dg.AssetKey(["music", name]) for name in ("playlists", "dataset")],
            )
            .success
        )
        assert "2026-03-03" in instance.get_materialized_partitions(key)
