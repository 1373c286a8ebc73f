"""What Dagster's UI marks as out of date, and which steps a run then skips."""

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.store import Store
from tests.samples import add, playlist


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


def test_a_run_with_nothing_new_reads_only_the_log_of_refreshes(trained, monkeypatch):
    trained("run")  # a step that shares a table with a later one looks once more
    shown, connect = latest(trained, "predictions"), Store.connect
    monkeypatch.setattr(
        Store,
        "connect",
        lambda store, _=None: connect(
            store, {"refreshes": 0} if store.layout.version("refreshes") >= 0 else {}
        ),
    )
    monkeypatch.delattr("linernotes.pipelines.report.page.write_report")
    trained("run")
    assert latest(trained, "predictions") == shown
    assert shown["unchanged"].value and shown["dagster/row_count"].value > 1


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
