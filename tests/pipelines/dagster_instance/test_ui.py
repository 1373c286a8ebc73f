"""Dagster's UI, in Chromium."""

import pytest

from linernotes.home import Home
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.sources.records import Track
from tests.samples import add, playlist
from tests.serving import serving, wait_for

MARKUP = "<img src=/x.png> **bold** ![x](/x.png) [link](/y)"


@pytest.fixture
def url(trained, tmp_path):
    """Started from a folder that has a `models` of its own."""
    (tmp_path / "models").mkdir()
    (tmp_path / "models/__init__.py").write_text("raise SystemExit('the wrong package')")
    with serving(trained, "ui", "/server_info", cwd=tmp_path) as url:
        yield url


@pytest.mark.slow
def test_the_graph_reads_left_to_right_and_materialize_all_works(browser, trained, url):
    home = Home(trained.home)
    add(home.store, [playlist("new", [Track("rock-0")], description=None, title=MARKUP)])
    page = browser.new_page(viewport={"width": 2000, "height": 1000})
    page.set_default_timeout(120_000)
    page.goto(f"{url}/asset-groups")
    graph = page.locator("svg foreignObject")
    left = {
        group: graph.get_by_text(group, exact=True).bounding_box()["x"]
        for group in ("catalogue", "features", "captioning", "audit", "reporting")
    }
    assert left["catalogue"] < left["features"] < min(left["captioning"], left["audit"])
    assert max(left["captioning"], left["audit"]) < left["reporting"]

    page.get_by_role("button", name="Materialize all").click()
    with open_instance(home) as instance:
        wait_for(lambda: len(instance.get_runs()) == 3)
        page.goto(f"{url}/assets/audio_embeddings")
        for text in (
            "One vector per track, from",
            "tracks embedded",
            "FROM audio_embeddings",
            "tag_probabilities",
        ):
            page.get_by_text(text).first.wait_for()
        wait_for(lambda: instance.get_runs()[0].is_finished)
        page.goto(f"{url}/assets/playlists")
        page.get_by_text(MARKUP, exact=True).wait_for()
        page.goto(f"{url}/assets/report")
        with page.context.expect_page() as opened:
            page.locator("a[href^='http://127.0.0.1'][href$='report.html']").first.click()
        opened.value.get_by_role("heading", name="What the filter kept").wait_for()
        browser.close()
        assert [run.is_success for run in instance.get_runs()] == [True] * 3
    assert trained.sql("SELECT playlist_id FROM suggested_captions ORDER BY 1") == [("new",), ("p29",)]
