"""The report, in a real browser."""

from linernotes.home import Home
from linernotes.pipelines.report.charts import histogram
from linernotes.pipelines.sources.records import Track
from tests.samples import HOSTILE, add, playlist, write_catalogue


def test_the_report_shows_every_part_and_keeps_a_hostile_title_as_text(trained, page):
    mixed = [Track("rock-0"), Track("techno-0"), Track("jazz-0")]
    add(Home(trained.home).store, [playlist("hostile", mixed, None, title=HOSTILE)])
    trained("run")
    page.goto((trained.home / "reports/report.html").as_uri())

    assert "29 of 31 playlists remain" in page.inner_text("#filter")
    assert page.locator("#filter .mark").all_inner_texts() == ["3", "9"]
    assert "100% of tracks with audio" in page.text_content("#coverage")
    assert (page.locator("polyline").count(), page.locator("#scores tbody tr").count()) == (3, 3)

    [dot] = [dot for dot in page.locator(".map i").all() if dot.get_attribute("data-title") == HOSTILE]
    dot.hover()
    assert page.inner_text(".map output") == HOSTILE

    shown = page.locator(".captions li:visible")
    assert shown.count() == trained.sql("SELECT count(*) + 2 FROM predictions")[0][0]
    page.fill("input", "<SCRIPT> onerror")
    assert (shown.count(), HOSTILE in shown.inner_text()) == (1, True)
    assert page.evaluate("window.ran") is None


def test_an_empty_homes_report_says_what_would_fill_it(cli, page, tmp_path):
    assert cli("report", "--out", tmp_path / "out.html").stdout.strip() == str(tmp_path / "out.html")
    page.goto((tmp_path / "out.html").as_uri())
    assert page.locator(".empty").count() == 4


def test_the_report_sets_the_default_model_beside_the_rule_and_the_rule_alone(
    configured, cli, page, tmp_path
):
    configured()
    cli("import", write_catalogue(tmp_path, audio=False))
    cli("run")
    page.goto((cli.home / "reports/report.html").as_uri())
    text = page.inner_text("#model")
    assert "linernotes composes each caption" in text and "poch" not in text
    columns = [name.lower() for name in page.locator("#rule thead th").all_inner_texts()]
    shown = [row.locator("td").all_inner_texts() for row in page.locator("#rule tbody tr").all()]
    [ciders] = cli.sql("SELECT value, rule_value FROM scores WHERE part = 'full' AND metric = 'cider'")
    assert [(row[0], row[columns.index("cider") - 1]) for row in shown] == [
        (name, f"{value:.1f}") for name, value in zip(("linernotes", "rule"), ciders, strict=True)
    ]
    [(evidence,)] = cli.sql("SELECT evidence FROM suggested_captions")
    assert evidence in page.locator("#captions li").last.text_content()

    cli.configure(model={"name": "rule"})
    cli("run")
    page.reload()
    text = page.inner_text("#model")
    assert "rule is the baseline, and learns nothing" in text and "▲" not in text
    assert (page.locator("#scores").count(), page.locator("#rule, polyline").count()) == (1, 0)


def test_without_a_trained_model_the_report_shows_suggestions_and_issues(configured, cli, page):
    tracks = [Track(f"t{n}", artists=(f"Reed Unit {n}",), tags=("jazz",)) for n in range(6)]
    add(
        configured().store, [playlist("new", tracks, None), playlist("old", tracks, "Techno.", title=HOSTILE)]
    )
    cli("run")
    page.goto((cli.home / "reports/report.html").as_uri())
    assert "No model has been trained or scored" in page.inner_text("#model")
    [(description,)] = cli.sql("SELECT description FROM suggested_captions")
    assert description in page.inner_text("#captions") and "test playlists" not in page.inner_text(
        "#captions"
    )
    [(reason,)] = cli.sql("SELECT reason FROM caption_issues WHERE claim = 'techno'")
    assert reason in page.inner_text("#issues") and HOSTILE in page.inner_text("#issues")
    assert page.evaluate("window.ran") is None


def test_a_histogram_counts_every_playlist_and_folds_its_tail():
    chart = histogram([1, 1, 5, 10, 5000], [False, False, True, True, False], [2, 10])
    counted = {bar.label: (bar.kept, bar.dropped) for bar in chart.bars if bar.kept + bar.dropped}
    assert counted == {"1": (0, 2), "5": (1, 0), "10": (1, 0), "15+": (0, 1)}
    assert int(chart.cut_offs[1].position / 100 * len(chart.bars)) == 10
