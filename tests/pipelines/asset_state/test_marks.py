"""What Dagster's UI marks as out of date, and which steps a run then skips."""

from dataclasses import replace

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.pipelines.defs.launching import materialize
from linernotes.pipelines.defs.refreshing.jobs import REFRESHED
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.catalog import tables_behind
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import TABLES
from linernotes.warehouse.views import VIEWS
from tests.samples import add, add_feed, playlist


def latest(cli, asset):
    with open_instance(Home(cli.home)) as instance:
        return instance.get_latest_materialization_event(dg.AssetKey(asset)).asset_materialization.metadata


def marked(cli, after_a_tick=True):
    """By the class that answers the UI."""
    defs = own_definitions(cli.home)
    with open_instance(Home(cli.home)) as instance:
        if after_a_tick:
            defs.resolve_sensor_def("watch_refreshes").evaluate_tick(dg.build_sensor_context(instance))
        marks = CachingStaleStatusResolver(
            instance, defs.resolve_asset_graph(), LoadingContextForTest(instance)
        )
        return {name for name in ASSET_NAMES if marks.get_status(dg.AssetKey(name)) != StaleStatus.FRESH}


def test_a_setting_new_captions_and_a_delete_mark_what_follows_from_them(trained):
    assert marked(trained) == set()
    trained.configure(scoring={"markers": True})
    assert marked(trained) == {"scores"}

    before = latest(trained, "playlists")["dagster/row_count"].value
    trained("delete", "--playlist", "p0")
    assert {"dataset", "audit_captions", "report"} <= marked(trained, after_a_tick=False)
    shown = latest(trained, "playlists")
    assert shown["dagster/row_count"].value == before - 1 and "preview" not in shown


@pytest.mark.slow
def test_the_automation_asks_for_all_that_follows_an_import_at_once(trained):
    defs, home = own_definitions(trained.home), Home(trained.home)
    with open_instance(home) as instance:
        first = dg.evaluate_automation_conditions(defs, instance)
        add(home.store, [playlist("new", [Track("rock-0")], description=None)])
        assert "dataset" in marked(trained)
        asked = dg.evaluate_automation_conditions(defs, instance, cursor=first.cursor)
    assert (first.total_requested, asked.total_requested) == (0, len(ASSET_NAMES) - 1)


def redone(cli, *assets):
    """Runs the graph, and returns the assets that were not skipped. Three ask services, and never are."""
    ran = {name for name, shown in materialize(Home(cli.home), assets).items() if "unchanged" not in shown}
    return ran - {"playlists", "track_aliases", "track_tags"}


def suggestion(cli):
    return cli.sql("SELECT title, description FROM suggested_captions WHERE playlist_id = 'p29'")


def decide(cli, decision, title, description):
    file = cli.home.with_name("decided.csv")
    file.write_text(f'playlist_id,title,description,decision\np29,"{title}","{description}",{decision}\n')
    cli("import", "--captions", file)


def test_nothing_new_reads_no_rows_and_a_rejection_redoes_no_features(trained, monkeypatch):
    trained("run")  # a step that shares a table with a later one looks once more
    shown, connect = latest(trained, "predictions"), Store.connect
    with monkeypatch.context() as patched:
        patched.setattr(
            Store,
            "connect",
            lambda store, _=None: connect(
                store, {"refreshes": 0} if store.layout.version("refreshes") >= 0 else {}
            ),
        )
        patched.delattr("linernotes.pipelines.report.page.write_report")
        trained("run")
    assert latest(trained, "predictions") == shown
    assert shown["unchanged"].value and shown["dagster/row_count"].value > 1

    [rejected] = suggestion(trained)
    decide(trained, "rejected", *rejected)
    assert {"dataset", "suggested_captions", "report"} <= marked(trained)
    assert redone(trained, "suggested_captions") == {
        "dataset",
        "training_set",
        "captioner",
        "suggested_captions",
    }
    assert rejected not in suggestion(trained)


@pytest.mark.slow
def test_a_feed_followers_a_setting_and_an_approval_reach_the_steps_that_read_them(trained):
    trained.configure(model={"name": "linernotes"})
    add_feed(trained, path="drop/")
    (trained.home / "drop").mkdir()
    (trained.home / "drop/all.csv").write_text("playlist_id,playlist_title,track_id\nfed,Fed,rock-0\n")
    store, followed = Store(trained.home), playlist("followed", [Track("rock-1")], description=None)
    add(store, [followed])
    redone(trained, "suggested_captions")
    assert trained.sql("SELECT playlist_id FROM suggested_captions WHERE source = 'cms'") == [("fed",)]

    add(store, [replace(followed, followers=6)])
    (trained.home / "drop/all.csv").touch()
    trained.configure(captions={"banned_words": ["techno"]})
    assert "techno" in str(suggestion(trained)).lower()
    assert redone(trained, "suggested_captions") == {"suggested_captions"}
    assert "techno" not in str(suggestion(trained)).lower()
    assert trained.sql("SELECT max(followers) FROM playlists") == [(6,)]

    decide(trained, "approved", "Small hours", "Music for the small hours.")
    assert redone(trained, "suggested_captions").intersection(REFRESHED) == {"dataset"}
    assert suggestion(trained) == []


def test_a_count_is_remembered_by_every_table_that_its_view_reads():
    for view in VIEWS:
        query = f"FROM {view.name}"
        with Snapshot().connect() as db:
            for table in {table.name for table in TABLES} - tables_behind(query):
                db.execute(f"DROP VIEW stored.{table}")
            assert db.sql(query).columns == [column.name for column in view.columns]


def test_upkeep_only_verifies_unless_tidying_is_on_and_fails_on_damage(configured, cli):
    store = configured().store
    for name in "ab":
        add(store, [playlist(name, [Track(name)])])

    def files_after_upkeep():
        assert own_definitions(cli.home).resolve_job_def("upkeep").execute_in_process().success
        return store.layout.data_files("tracks")

    assert len(files_after_upkeep()) == 2
    configured(refresh={"upkeep_tidies": True})
    [merged] = files_after_upkeep()
    (store.layout.table("tracks") / merged).write_bytes(b"damage")
    with pytest.raises(dg.Failure, match=f"{merged} is missing or damaged"):
        files_after_upkeep()
