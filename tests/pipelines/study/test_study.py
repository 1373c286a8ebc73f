"""The survey in a rater's browser, and the files that come back from it."""

import json
import os

import pytest
from playwright.sync_api import expect

from linernotes.home import Home
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.tables import PREDICTIONS, TRAINING_RUNS
from tests.samples import add, playlist


@pytest.fixture
def survey(cli):
    """Of two playlists, each with the editor's caption and the rule's."""
    store = Home(cli.home).store
    unnamed = [Track(audio_path=f"/home/operator/{number}.mp3") for number in range(10)]
    named = [
        Track("a", "Slow / Fast"),
        Track("b", r"C:\Users\operator\b.mp3", ("Reed Unit",)),
    ]
    add(store, [playlist("mixed", [*unnamed, *named]), playlist("unnamed", unnamed)])
    run = {"run_id": "1", "model": "rule"}
    captions = {
        "prediction": "<title> Mix <description> Songs",
        "reference": "<title> Ours <description> Ours",
    }
    rows = [run | captions | {"source": "files", "playlist_id": key} for key in ("mixed", "unnamed")]
    store.replace(TRAINING_RUNS, TRAINING_RUNS.rows([run]), "1")
    store.replace(PREDICTIONS, PREDICTIONS.rows(rows), "1")
    cli("study")
    return cli.home / "reports/survey.html"


def rate(page, name, rating):
    page.check(f'[name="{name}"][value="{rating}"]')


def save(page, file):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(file)
    return file


def total(cli, *files):
    """The number of ratings that count, and their sum."""
    rows = cli.json("study", *files)
    return sum(row["ratings"] for row in rows), sum(row["ratings"] * row["mean"] for row in rows)


def test_on_a_phone_each_scale_is_one_line_and_no_path_is_shown(survey, page):
    assert "operator" not in survey.read_text(encoding="utf-8")
    page.goto(survey.as_uri())
    assert [text.strip() for text in page.locator(".tracks li").all_inner_texts()] == [
        "Slow / Fast",
        "Untitled track Reed Unit",
    ]
    assert "Its tracks have no names" in page.inner_text("main")
    for scale in page.locator(".scale").all():
        boxes = [label.bounding_box() for label in scale.locator("label").all()]
        assert len({box["y"] for box in boxes}) == 1 and min(box["height"] for box in boxes) >= 40


def test_named_artists_are_in_view_and_captions_keep_the_tracks_they_were_written_for(survey, cli, page):
    store = Home(cli.home).store
    tracks = [Track(f"t{n}", f"Take {n}", (f"Unit {n}",)) for n in range(14)]
    tracks.append(Track("duet", "Duet", ("Unit 0", "Zoë")))

    def caption(model):
        run = {"run_id": model, "model": model}
        row = run | {
            "source": "files",
            "playlist_id": "mixed",
            "reference": "<title> Unit 12 <description> A",
        }
        store.replace(TRAINING_RUNS, TRAINING_RUNS.rows([run]), model)
        store.replace(
            PREDICTIONS, PREDICTIONS.rows([row | {"prediction": "<title> B <description> zoe"}]), model
        )

    add(store, [playlist("mixed", tracks)])
    caption("rule")
    add(store, [playlist("mixed", [Track("new", "Imported since")])])
    cli("study")
    page.goto(survey.as_uri())
    shown = [*(f"Take {n} Unit {n}" for n in (*range(8), 12)), "Duet Unit 0, Zoë"]
    assert page.locator(".tracks li:visible").all_inner_texts() == shown
    page.click("summary")
    assert page.locator(".tracks li:visible").count() == 15 and "Imported since" not in page.content()

    caption("nn")  # of other tracks than the rule's, so the two cannot be compared
    assert "no test captions to rate" in cli.error("study")


def test_two_tabs_share_their_answers_and_a_later_save_counts(survey, cli, page, tmp_path):
    second = page.context.new_page()
    for tab in (page, second):
        tab.goto(survey.as_uri())
    rate(page, "0 0 appeal", 1)
    rate(page, "0 1 appeal", 2)
    expect(second.locator("output")).to_have_text("2 of 12 rated")
    rate(second, "1 0 appeal", 3)
    expect(page.locator('[name="1 0 appeal"][value="3"]')).to_be_checked()
    earlier = save(page, tmp_path / "z.json")
    assert total(cli, earlier) == (3, 6)

    rate(second, "0 0 appeal", 5)
    second.reload()
    later = save(second, tmp_path / "a.json")
    os.utime(later, (0, 0))  # as if it had come first by mail
    assert total(cli, earlier, later) == total(cli, later, earlier) == (3, 10)

    page.click('[name="0 1 appeal"][value="2"]')
    expect(second.locator("output")).to_have_text("2 of 12 rated")
    for key in ("ArrowDown", "ArrowRight", "ArrowUp", "ArrowUp"):
        page.press('[name="1 0 appeal"]:checked', key)
        assert page.get_attribute('[name="1 0 appeal"]:checked', "value") == "3"
    assert total(cli, save(page, tmp_path / "m.json"), earlier, later) == (2, 8)


def test_a_browser_without_storage_says_so_and_still_saves(survey, cli, page, tmp_path):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused'); };")
    page.goto(survey.as_uri())
    rate(page, "0 0 appeal", 1)
    rate(page, "0 1 appeal", 2)
    assert page.is_visible("#forgetful") and total(cli, save(page, tmp_path / "a.json")) == (2, 3)


def test_the_first_releases_saves_are_merged_and_two_equal_pairs_prove_nothing(survey, cli, tmp_path):
    [key] = (cli.home / "studies").iterdir()
    authors = json.loads(key.read_bytes())["authors"]

    def write(name, playlists, editors_rating):
        ratings = [
            {"playlist": at, "caption": which, "criterion": "appeal"}
            | {"rating": editors_rating if author == "editor" else 1}
            for at in playlists
            for which, [author] in enumerate(authors[at])
        ]
        (tmp_path / name).write_text(json.dumps({"study": key.stem, "rater": "1-2", "ratings": ratings}))
        return tmp_path / name

    files = [
        write("answers-1-2 (1).json", [0], 4),
        write("answers-1-2.json", [0], 2),
        write("b.json", [1], 4),
    ]
    assert "answers-1-2 (1).json seems to be its rater's later save" in cli("study", *files).stderr
    editor, rule = cli.json("study", *files)
    assert (editor["ratings"], editor["mean"], rule["pairs"], rule["p_value"]) == (2, 4, 2, 0.5)


@pytest.mark.parametrize(("command", "name"), [("study", "survey"), ("report", "report")])
def test_a_page_of_the_users_is_never_overwritten(survey, cli, command, name):
    mine = survey.with_stem(name)
    mine.write_text("<title>Our review · Linernotes</title>", encoding="utf-8")
    for _ in range(2):
        assert cli(command).stdout.strip() == str(survey.with_stem(f"{name}-2"))
    assert "not a page that Linernotes wrote" in cli.error(command, "--out", mine)
    assert mine.read_text(encoding="utf-8") == "<title>Our review · Linernotes</title>"
