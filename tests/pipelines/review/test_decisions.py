"""Decisions as data: from a spreadsheet, and on to training, the language model and the report."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from linernotes.errors import LinernotesError
from linernotes.features.dataset.selection import build_dataset
from linernotes.features.dataset.splits import split_of
from linernotes.features.dataset.stored import update_dataset
from linernotes.features.dataset.training_set import pin_training_set
from linernotes.models.captioners.taken import Taken
from linernotes.models.comparison.folds import deal_folds
from linernotes.models.runs.predicting import suggest_captions
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.deleting.runs import note_runs
from linernotes.pipelines.review.decision_files import import_decisions
from linernotes.warehouse.tables import TRAINING_RUNS
from tests.models.captioners.test_house_rules import JAZZ, Answering
from tests.models.music import inputs_of
from tests.samples import add, apart, query

TRAINS, VALIDATES, TESTS = (
    [str(n) for n in range(40) if split_of(str(n), 0, 0.2, 0.2) == split]
    for split in ("train", "validation", "test")
)


@pytest.fixture
def table(tmp_path):
    def write(*lines):
        header = "playlist_id,title,description,source,language,decision"
        padded = (line + "," * (5 - line.count(",")) for line in lines)
        (tmp_path / "d.csv").write_text("\n".join([header, *padded]), encoding="utf-8")
        return tmp_path / "d.csv"

    return write


def dataset(home):
    update_dataset(home.store, home.settings.dataset)
    rows = query(home.store, "SELECT source, playlist_id, split, caption FROM dataset")
    return {(source, key): (split, text and text.split("> ")[-1]) for source, key, split, text in rows}


def test_an_import_is_whole_or_nothing_and_an_export_comes_back_as_it_was(cli, configured, table, tmp_path):
    home = configured(captions={"languages": ["en", "fr"]})
    add(home.store, [apart("a"), apart("-b"), apart("twice")])
    add(home.store, [apart("twice")], source="other")
    for line, cause in {
        "x,T,D": "no playlist 'x'",
        "twice,T,D": "is in files and other",
        "-b,T,D,,,maybe": "should be approved or rejected",
        "-b,T,D,,de": "should be en or fr",
        "-b,,D": "`title` is empty",
        "a,T,Another": "decides 'a' otherwise",
        "a,T,D,,,rejected": "decides 'a' otherwise",
    }.items():
        with pytest.raises(LinernotesError, match=f"line 3: .*{cause}"):
            import_decisions(home, table("a,T,D", line))
    assert not query(home.store, "FROM caption_reviews")

    file = table("a,T,D", "a,T,D", "a,,Bad,,,Rejected", "-b,=1+1,'90s hits,,FR", "twice,@T,D")
    assert "no playlist 'a' in 'other'" in cli.error("import", "--captions", file, "--source", "other")
    assert "Stored 4 new" in cli("import", "--captions", file, "--source", "files").output
    assert import_decisions(home, file, "files") == 0
    assert query(
        home.store, "SELECT title, description, track_ids FROM caption_reviews WHERE language = 'fr'"
    ) == [("=1+1", "'90s hits", ["-b-0", "-b-1", "-b-2"])]
    for name in ("out.csv", "out.parquet"):
        cli("sql", "FROM approved_captions", "--out", tmp_path / name)
        assert import_decisions(home, tmp_path / name) == 0
    assert "'=1+1" in (tmp_path / "out.csv").read_text("utf-8")
    assert import_decisions(home, table("a,T,D,,,rejected")) == 1
    assert import_decisions(home, table("a,T,D")) == 1


def test_an_approved_caption_only_trains_and_moves_no_other_playlist(configured, table):
    home = configured(dataset={"held_out_editors": ["Eve"]})
    store, (bare, tested, copied, namesake) = home.store, TESTS[:4]
    add(store, [replace(apart(copied, description=None), id="copy"), apart(bare, description=None)])
    add(store, [apart("eves", description=None, owner="Eve"), apart("outside", description=None)])
    add(store, map(apart, [*TRAINS[:9], *VALIDATES, tested, copied, namesake]))
    add(store, [apart("theirs", description=None)], source="spotify")
    add(store, [replace(apart("else", description=None), id=namesake)], source="other")
    before, then = dataset(home), datetime.now(UTC)
    pinned = pin_training_set(store, home.encoders, home.settings.dataset)
    keys = [bare, TRAINS[0], VALIDATES[0], tested, "copy", "eves", "theirs"]
    import_decisions(home, table(*(f"{key},T,Yes {key}" for key in keys), f"{namesake},T,Yes,other"))

    learned = {("files", key): ("train", f"Yes {key}") for key in keys[:2]}
    assert dataset(home) == before | learned
    assert {each.caption.description for each in pinned.examples(store, ["profile"])[0]} == {"Good songs"}
    earlier = build_dataset(store.snapshot().connect(then), home.settings.dataset)
    assert not any(earlier["is_approved"].to_pylist())
    for fold in deal_folds(store.connect(), home.encoders, 0, 2):
        assert {each.example.caption.description for each in fold.test + fold.validation} == {"Good songs"}

    # The CMS publishes them, and they come back as the playlists' descriptions.
    add(store, [apart(key, description=f"yes {key}!") for key in (bare, tested)])
    assert dataset(home) == before | learned | {("files", tested): ("train", f"Yes {tested}")}

    newer = pin_training_set(store, home.encoders, home.settings.dataset)
    runs = {"a" * 16: pinned.id, "b" * 16: newer.id}
    store.append(
        TRAINING_RUNS, TRAINING_RUNS.rows({"run_id": k, "training_set_id": v} for k, v in runs.items())
    )
    for name in runs:
        (home.path / "models" / name).mkdir(parents=True)
    note_runs(store, plan := Plan(purge=True, changed_playlists={("files", bare)}))
    assert plan.runs_to_remove == ["b" * 16] and not plan.unknowing_runs


def test_a_language_model_is_shown_approved_captions_at_once(configured, table):
    home = configured(
        model={"name": "llm"},
        llm={"base_url": "http://127.0.0.1:9", "model": "m"},
        captions={"languages": ["en", "fr", "de"]},
    )
    add(home.store, [apart("a", description=None), apart(TESTS[0])])
    dataset(home)
    writer, chat = Writer.of(home), Answering("Jazz.")

    def shown(language, **how):
        list(writer.model(chat, **how).drafts([inputs_of(JAZZ, language=language)], 1, Taken()))
        told = json.loads(chat.messages[1]["content"])
        return [each["description"] for each in told.get("captions_of_other_playlists", ())]

    assert shown("en") == []
    import_decisions(home, table("a,T,Yes", "a,T,Oui,,fr", f"{TESTS[0]},T,Secret"))
    assert [shown(language) for language in ("en", "fr", "de")] == [["Yes"], ["Oui"], ["Yes"]]
    assert shown("en", is_tested=True) == []


def test_decided_suggestions_are_scored_and_approved_playlists_get_no_more(cli, configured, tmp_path):
    home = configured()
    add(home.store, [apart(key, description=None, title=f"List {key}") for key in "abcd"])
    dataset(home)
    suggest_captions(Writer.of(home), None)
    suggested = "SELECT playlist_id, title, description FROM suggested_captions ORDER BY 1"
    a, b, c, d = (
        dict(zip(("playlist_id", "title", "description"), row, strict=True))
        for row in query(home.store, suggested)
    )
    rows = [a, b | {"title": "Edited"}, c | {"decision": "rejected"}, d | {"description": "My own."}]
    (tmp_path / "d.json").write_text(json.dumps(rows), encoding="utf-8")
    import_decisions(home, tmp_path / "d.json")
    cli("report", "--out", tmp_path / "r.html")
    assert "<b>linernotes: 33%</b>, or 1 of 3" in (tmp_path / "r.html").read_text("utf-8")
    dataset(home)
    suggest_captions(Writer.of(home), None)
    assert [row[0] for row in query(home.store, suggested)] == ["c"]
