"""The report, in a real browser."""

import math
import shutil

import numpy as np
import pytest

from linernotes.home import Home
from linernotes.models.audit.maps import lay_out
from linernotes.pipelines.report.charts import histogram
from linernotes.pipelines.report.score_summary import summarise_scores
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.queries import records
from linernotes.warehouse.tables import SCORES
from tests.samples import GENRES, HOSTILE, add, playlist, write_catalogue


def open_report(cli, page):
    page.goto((cli.home / "reports/report.html").as_uri())


def test_the_report_shows_every_part_and_keeps_a_hostile_title_as_text(trained, page):
    mixed = [Track("rock-0"), Track("techno-0"), Track("jazz-0")]
    titles = {"hostile": HOSTILE, "nordic": "Søren’s “Café” – Łódź"}
    add(Home(trained.home).store, [playlist(key, mixed, None, title=title) for key, title in titles.items()])
    trained("run")
    open_report(trained, page)

    assert "29 of 32 playlists are kept" in page.inner_text("#filter")
    assert page.locator("#filter .mark").all_inner_texts() == ["4", "9"]
    assert "of tracks with audio" in page.text_content("#coverage")
    assert page.locator("polyline").count() == 3
    assert "no caption with an author" in page.inner_text("#audit")

    assert page.inner_text("#suggestions output") == "3 of 3"
    assert page.inner_text("#predictions output").split()[-1] == str(len(trained.sql("FROM predictions")))
    for query, key in [("<SCRIPT> onerror", "hostile"), ('soren\'s "cafe" - lodz', "nordic")]:
        page.fill("#suggestions input", query)
        [found] = page.locator("#suggestions li").all_inner_texts()
        page.fill("#map input", query)
        assert titles[key] in found and page.locator(".map .found").count() == 1
        assert found.endswith(f"Playlist {key} in files")
        assert page.locator(".map output, #map > .matches button").all_inner_texts() == [titles[key]] * 2
    page.fill("#map input", "")
    page.locator(".map i.train").first.hover(force=True)
    assert page.inner_text(".map output").endswith(" mix")
    assert page.evaluate("window.ran") is None

    def colours(dots):
        return set(page.locator(dots).evaluate_all("dots => dots.map(i => getComputedStyle(i).background)"))

    by_genre = [colours(f'.map i[data-title="{genre} mix"]') for genre in GENRES]
    assert [len(each) for each in by_genre] == [1, 1, 1] and len(set.union(*by_genre)) == 3
    assert set(page.locator(".map b").all_inner_texts()) == {"rock", "jazz", "electronic"}
    page.select_option("#map select", "use")
    assert len(colours(".map i.train")) == 1 and colours(".map i.train") != colours(".map i.test")

    def assert_lists_the_nearest_to(which):
        assert f"({which})" in page.inner_text(".nearest p")
        places = dict(
            page.locator(".map i").evaluate_all(
                "dots => dots.map(i => [i.dataset.which, [i.style.left, i.style.top].map(parseFloat)])"
            )
        )
        listed = [each.get_attribute("data-more").split(" · ")[0] for each in neighbours.all()]
        gaps = {key: math.dist(place, places[which]) for key, place in places.items() if key != which}
        assert [gaps[key] for key in listed] == pytest.approx(sorted(gaps.values())[:8])
        return listed

    neighbours = page.locator(".nearest button")
    page.fill("#map input", "p12")  # ten playlists have its title
    first, *_ = assert_lists_the_nearest_to("p12 in files")
    neighbours.first.press("Enter")
    assert_lists_the_nearest_to(first)
    page.fill("#map input", "")
    assert neighbours.count() == 0
    page.locator(".map i.train").first.click(force=True)
    assert_lists_the_nearest_to(page.get_attribute(".map .pointed", "data-which"))
    tested = {f"Playlist {key} in files" for (key,) in trained.sql("SELECT playlist_id FROM predictions")}
    named = page.locator("#predictions .which").all_inner_texts()
    assert len(tested & set(named)) == min(5, len(tested))

    for leave in (lambda: page.click('nav [href="#map"]'), lambda: page.goto("about:blank")):
        page.fill("#suggestions input", "nordic")
        page.fill("#map input", "nordic")
        leave()
        page.go_back()
        for section, rows, total in [("#suggestions", "li", 3), ("#map", ".found", 0)]:
            is_searched = page.input_value(f"{section} input")
            assert page.locator(f"{section} {rows}").count() == (1 if is_searched else total)
        assert page.input_value("#map select") == page.get_attribute("#map figure", "data-colours")


def test_totals_agree_after_an_import_without_a_run_and_the_model_may_be_gone(trained, page):
    tracks = [Track("rock-0"), Track("jazz-0")]
    add(Home(trained.home).store, [playlist("new", tracks), playlist("p29", tracks, "Described at last.")])
    [(run_id,)] = trained.sql("SELECT run_id FROM training_runs")
    shutil.rmtree(trained.home / "models" / run_id)
    store = Home(trained.home).store
    draw = {"value": 65, "rule_value": 54, "p_value": 0.6, "n_playlists": 73, "n_artist_playlists": 9}
    draw |= {"other_value": 11, "other_rule_value": 27, "other_p_value": 0.001}
    with store.connect() as db:
        store.replace(SCORES, SCORES.rows(row | draw for row in records(db, "FROM scores")), run_id)
    trained("report")
    open_report(trained, page)

    assert page.inner_text("#waiting").startswith("2 of 31 playlists are new or changed")
    assert page.locator(".tiles dd").all_inner_texts()[::2] == ["31", "0"]
    assert page.locator("#filter .meter b").all_inner_texts() == ["29", "2"]
    assert (page.locator(".map .waiting").count(), page.locator(".map .dropped").count()) == (2, 0)
    assert "files are gone" in page.inner_text("#model") and "tells little" in page.inner_text("#verdict")
    headline = page.inner_text("#verdict .finding")
    assert "neither" in headline and "64 that are not about one artist, a plain rule is clearly" in headline
    assert "▼11.0" in page.inner_text(".ciders tr:has-text('The other playlists')")


def test_an_empty_homes_report_says_what_would_fill_it(cli, page, tmp_path):
    assert cli("report", "--out", tmp_path / "out.html").stdout.strip() == str(tmp_path / "out.html")
    page.goto((tmp_path / "out.html").as_uri())
    assert "no playlists yet" in page.inner_text("#verdict") and page.locator(".empty").count() == 7


@pytest.mark.slow
def test_the_report_sets_the_default_model_beside_the_rule_and_the_rule_alone(
    configured, cli, page, tmp_path
):
    store = configured().store
    cli("import", write_catalogue(tmp_path, audio=False))
    add(store, [playlist("long", 40, title="Marathon")])
    cli("run")
    open_report(cli, page)
    text = page.inner_text("#model")
    assert "linernotes composes each caption" in text and "poch" not in text
    [ciders] = cli.sql("SELECT value, rule_value FROM scores WHERE part = 'full' AND metric = 'cider'")
    ours, rules = (f"{value:.1f}" for value in ciders)
    assert f"CIDEr {ours}, and the rule {rules}." in page.inner_text("#verdict .finding")
    cells = page.locator(".ciders tbody tr").first.locator("td").all()
    assert [cell.inner_text().lstrip("▲▼").split()[0] for cell in cells] == [ours, rules]
    for cell in page.locator("#model td:visible").all():
        assert sum(map(cell.bounding_box().get, ("x", "width"))) < page.viewport_size["width"]
    explained = page.locator(".measures [open] th small").count()
    assert explained == len(cli.sql("FROM scores WHERE part = 'full'"))

    [(confidence, evidence)] = cli.sql("SELECT confidence, evidence FROM suggested_captions")
    assert f"Confidence {confidence:.2f}\n{evidence}" in page.inner_text("#suggestions li")
    assert "Too many tracks\nIt has 40, and the limit is 4." in page.inner_text(
        "#filter li:has-text('Marathon')"
    )

    cli.configure(model={"name": "rule"}, audit={"playlists_by": "off"})
    cli("run")
    page.reload()
    text = page.inner_text("#model")
    assert "rule is the baseline, and learns nothing" in text and "▲" not in text
    assert page.locator(".ciders thead th").all_inner_texts() == ["CIDEr", "Model"]
    assert '[audit] is "off"' in page.inner_text("#audit")


@pytest.mark.slow
def test_without_a_trained_model_the_report_shows_suggestions_and_issues(configured, cli, page):
    tracks = [Track(f"t{n}", artists=(f"Reed Unit {n}",), tags=("jazz",)) for n in range(6)]
    add(
        configured().store, [playlist("new", tracks, None), playlist("old", tracks, "Techno.", title=HOSTILE)]
    )
    cli("run")
    open_report(cli, page)
    assert "no trained model" in page.inner_text("#verdict")
    [(description,)] = cli.sql("SELECT description FROM suggested_captions")
    assert description in page.inner_text("#suggestions") and not page.locator("#predictions").count()
    [(reason,)] = cli.sql("SELECT reason FROM caption_issues WHERE claim = 'techno'")
    assert f"techno: {reason}" in page.inner_text("#issues") and HOSTILE in page.inner_text("#issues")
    assert page.inner_text("#issues .which") == "Playlist old in files"
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({}, "the model is clearly closer", "small test"),
        ({"rule_value": 90}, "a plain rule is clearly closer", "one artist"),
        ({"p_value": 0.3, "n_playlists": 73}, "neither the model nor", "But"),
        (
            {"n_playlists": 73},
            "small test, so the score is rough: its 95% interval is 30.0 to 120.0",
            "neither",
        ),
        (
            {"n_artist_playlists": 9, "other_value": 26.3},
            "Much of the score comes from 9 playlists",
            "neither",
        ),
        (
            {"n_artist_playlists": 9, "other_value": 70},
            "other 191, the model scores 70.0, and the rule 24.0",
            "Much",
        ),
        (
            {"n_artist_playlists": 9, "other_value": 11, "other_p_value": 0.01},
            "rule is clearly ahead",
            "neither",
        ),
        ({"n_artist_playlists": 9, "other_value": 11, "other_p_value": 0.2}, "scores 11.0", "But"),
        ({"n_artist_playlists": 9, "other_value": 70, "other_p_value": 0.01}, "scores 70.0", "But"),
        ({"rule_value": None, "n_artist_playlists": None}, "next run will score a plain rule", "closer"),
    ],
)
def test_the_verdict_follows_the_scores(changes, said, unsaid):
    cider = {"value": 73.6, "low": 30, "high": 120, "rule_value": 50, "p_value": 0.01, "n_playlists": 200}
    cider |= {"n_artist_playlists": 0, "other_value": None, "other_rule_value": 24, "other_p_value": None}
    summary = summarise_scores("playntell", {"cider": cider | changes})
    text = " ".join([summary.headline, *summary.caveats])
    assert said in text and unsaid not in text


def test_a_map_places_the_rows_beyond_its_sample_among_their_like(monkeypatch):
    monkeypatch.setattr("linernotes.models.audit.maps._MOST_FOR_TSNE", 60)
    groups = np.arange(300) % 3
    places = lay_out(np.eye(8)[groups] + np.random.default_rng(0).normal(0, 0.05, (300, 8)))
    centres = np.array([places[groups == group].mean(axis=0) for group in range(3)])
    assert (np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1) == groups).all()
    for flat in (np.ones((70, 4)), np.zeros((5, 4)), np.arange(70.0)[:, None]):
        assert np.isfinite(lay_out(flat)).all()


def test_a_histogram_counts_every_playlist_and_folds_its_tail():
    chart = histogram([1, 1, 5, 10, 5000], [False, False, True, True, False], [2, 10])
    counted = {bar.label: (bar.kept, bar.dropped) for bar in chart.bars if bar.kept + bar.dropped}
    assert counted == {"1": (0, 2), "5": (1, 0), "10": (1, 0), "15+": (0, 1)}
    assert int(chart.cut_offs[10] / 100 * len(chart.bars)) == 10
