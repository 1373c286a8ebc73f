"""The comparison, its report, and the survey of its captions."""

import json
import shutil

import pytest

from linernotes.home import Home
from linernotes.models.comparison.folds import deal_folds
from linernotes.pipelines.sources.records import Track
from tests.cli import Cli
from tests.models.examples import edit_the_rule
from tests.samples import HOSTILE, add, playlist, write_catalogue

MODELS = ["nn", "playntell", "playntell-audio", "playntell-artist", "linernotes", "rule"]


@pytest.fixture(scope="module")
def _compared_home(tmp_path_factory, quick_settings):
    folder = tmp_path_factory.mktemp("compared")
    cli = Cli(folder / "home")
    cli.configure(**quick_settings)
    cli.configure(
        training={"max_epochs": 1},
        comparison={
            "decoder": quick_settings["model"]["decoder"],
            "models": MODELS,
            "folds": 3,
            "ablation_folds": 1,
        },
    )
    cli("import", write_catalogue(folder, audio=False))
    store, tracks = Home(cli.home).store, [Track(f"rock-{n}") for n in range(3)]
    add(
        store,
        [
            playlist("old", [*tracks, Track("old")], train_only=True),
            playlist("solo", [*tracks, Track("solo")], title="This Is Rock Unit 0"),
        ],
    )
    hostile = [Track("x", title=HOSTILE, artists=("Unit",), tags=("jazz",)), *tracks[1:]]
    add(store, [playlist(f"far{n}", hostile, title=HOSTILE) for n in range(2)], source="spotify")
    assert "playntell-audio has nothing to learn from. It is left out" in cli("compare").stderr
    return cli.home


@pytest.fixture
def compared(_compared_home, tmp_path):
    return Cli(shutil.copytree(_compared_home, tmp_path / "copied"))


def test_each_playlist_tests_once_and_never_trains_its_own_model(compared):
    home = Home(compared.home)
    with home.store.connect() as db:
        folds = deal_folds(db, home.encoders, 0, 5)
    splits = [[{m.playlist_id for m in split} for split in (f.train, f.validation, f.test)] for f in folds]
    kept = compared.sql(
        "SELECT playlist_id FROM dataset WHERE split NOTNULL AND playlist_id != 'old' ORDER BY 1"
    )
    assert sorted((each,) for _, _, test in splits for each in test) == kept
    for train, validation, test in splits:
        assert len(train | validation | test) == len(train) + len(validation) + len(test)
        assert "old" in train and "far0" not in train | validation
    assert splits[0][2] == {
        row[0] for row in compared.sql("SELECT playlist_id FROM dataset WHERE split = 'test'")
    }


def test_models_are_scored_on_the_same_playlists_and_nothing_is_done_twice(compared):
    stored = (
        "SELECT stored_at FROM comparison_runs UNION ALL SELECT stored_at FROM comparison_scores ORDER BY 1"
    )
    before = compared.sql(stored)
    rows = {(row["test_set"], row["subset"], row["model"]): row for row in compared.json("compare")}
    assert compared.sql(stored) == before
    assert not list(compared.home.glob("models/comparison/*"))

    ours, theirs, ablation = (
        rows["internal", "all", name] for name in ("linernotes", "playntell", "playntell-artist")
    )
    assert (ours["n_playlists"], ours["folds"], ours["playntell_value"]) == (30, 3, theirs["cider"])
    assert ours["p_value"] is not None and theirs["p_value"] is None
    assert ablation["folds"] == 1 and ablation["n_playlists"] < 30 and ablation["p_value"] is not None
    assert rows["internal", "other", "nn"]["n_playlists"] == 29
    assert rows["external", "all", "nn"]["n_playlists"] == 2
    assert compared.sql(
        "SELECT DISTINCT value FROM comparison_scores WHERE model = 'nn' AND metric = 'novel'"
    ) == [(0,)]


@pytest.mark.slow
def test_an_edited_model_alone_is_trained_and_scored_again(compared, monkeypatch):
    query = "SELECT DISTINCT model, run_ids FROM comparison_scores"
    before = dict(compared.sql(query))
    edit_the_rule(monkeypatch)
    compared("compare")
    assert [model for model, run_ids in compared.sql(query) if run_ids != before[model]] == ["rule"]
    assert compared.sql(
        "SELECT DISTINCT value FROM comparison_scores "
        "WHERE model = 'rule' AND metric = 'vocab' AND part = 'full'"
    ) == [(2,)]


@pytest.mark.slow
def test_a_changed_fact_check_judges_stored_captions_again_without_training(compared, monkeypatch):
    query = """SELECT DISTINCT value FROM comparison_scores
        WHERE model = 'nn' AND metric = 'unsupported' AND test_set = 'internal' AND subset = 'all'"""
    assert compared.sql(query) != [(100,)]
    monkeypatch.setattr("linernotes.models.captioners.checking.fact_check.FactCheck.passes", lambda *_: False)
    runs = compared.sql("SELECT run_id, stored_at FROM comparison_runs ORDER BY ALL")
    compared("compare")
    assert compared.sql("SELECT run_id, stored_at FROM comparison_runs ORDER BY ALL") == runs
    assert compared.sql(query) == [(100,)]


@pytest.mark.slow
def test_too_few_playlists_for_the_folds_is_an_error(cli, quick_settings, tmp_path):
    cli.configure(**quick_settings)
    cli("import", write_catalogue(tmp_path, count=4, audio=False))
    assert "Too few playlists for 5 folds" in cli.error("compare")


def test_the_report_shows_the_comparison(compared, page):
    page.goto((compared.home / "reports/report.html").as_uri())
    assert "mean tag vector, for want of audio" in page.inner_text("#comparison")
    table = page.locator("#comparison details").first
    assert table.locator("tbody th").all_inner_texts() == ["NN", "+ARTIST", "PlayNTell", "Linernotes", "Rule"]
    assert "top artist and top tag" in page.inner_text("#comparison")
    assert "▲" in table.locator("tbody tr").last.inner_text()

    name, cider = (table.locator(cell).first for cell in ("tbody th", "thead th:text('CIDEr')"))
    assert cider.bounding_box()["x"] + cider.bounding_box()["width"] < page.viewport_size["width"]
    left = name.bounding_box()["x"]
    assert table.locator(".scrolls").evaluate("box => { box.scrollLeft = 9999; return box.scrollLeft }") > 0
    assert name.bounding_box()["x"] == pytest.approx(left, abs=1)


def test_the_survey_is_blind_and_its_saved_answers_are_read_back(compared, page, tmp_path):
    survey = tmp_path / "survey.html"
    compared("study", "--out", survey, "--playlists", 40)
    assert not any(name in survey.read_text().lower() for name in ("playntell", "linernotes", "editor"))
    [key] = (json.loads(file.read_bytes())["authors"] for file in (compared.home / "studies").iterdir())
    assert len({[("editor" in authors) for authors in captions].index(True) for captions in key}) > 1

    page.goto(survey.as_uri())
    assert HOSTILE in page.inner_text("main") and page.evaluate("window.ran") is None
    for at, captions in enumerate(key[:3]):
        for which, authors in enumerate(captions):
            page.check(f'[name="{at} {which} appeal"][value="{3 + at if "editor" in authors else 1}"]')
    page.reload()
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(answers := tmp_path / "answers.json")

    rows = {row["author"]: row for row in compared.json("study", answers, answers)}
    assert set(rows) == {"editor", "nn", "playntell", "linernotes", "rule"}
    editor = rows["editor"]
    assert (editor["ratings"], editor["mean"], editor["deviation"], rows["playntell"]["mean"]) == (3, 4, 1, 1)
    assert editor["p_value"] == pytest.approx(0.0351, abs=1e-4)  # t = 3 × √3, with 2 degrees of freedom

    saved = json.loads(answers.read_bytes())
    (tmp_path / "second.json").write_text(json.dumps(saved | {"rater": "another"}))
    both = compared.json("study", answers, tmp_path / "second.json")[0]
    assert (both["ratings"], both["pairs"], both["p_value"]) == (6, 3, editor["p_value"])
    for change, cause in [
        ({"study": "abc"}, "not written in this home"),
        ({"study": "../format"}, "is not as the survey saves"),
        ({"ratings": [saved["ratings"][0] | {"rating": 6}]}, "ratings.0.rating"),
        ({"ratings": [saved["ratings"][0] | {"caption": 9}]}, "does not have"),
    ]:
        (tmp_path / "other.json").write_text(json.dumps(saved | change))
        assert cause in compared.error("study", answers, tmp_path / "other.json")


def test_a_survey_needs_captions_and_takes_a_plain_runs(cli, trained):
    assert "no test captions to rate" in cli.error("study")
    assert trained("study").stdout.strip() == str(trained.home / "reports/survey.html")
