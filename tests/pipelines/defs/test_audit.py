"""`linernotes audit`, and the audit of the playlists, on made-up captions in two house styles."""

import csv
import json

import dagster as dg
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.models.audit.categories import OUR_KEYWORDS, Written, category_shares
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.sources.files.audit_files import read_authored_captions, read_keywords
from linernotes.pipelines.sources.files.vector_files import read_features
from tests.samples import (
    GENRES,
    HOSTILE,
    SHARED,
    STYLES,
    needs_shared,
    write_catalogue,
    write_jsonl,
    write_tone,
)

IDS = [f"-clip{number}" for number in range(28)]
VECTORS = np.random.default_rng(0).standard_normal((28, 8)).astype(np.float32)


def write_captions(path, header=("ytid", "author_id", "caption"), authors=("brisk", HOSTILE), count=28):
    styles = list(STYLES.values())
    rows = [(IDS[n], authors[n % 2], styles[n % 2].format(GENRES[n % 3])) for n in range(count)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def cli(cli, tiny_bert):
    cli.configure(audit={"text_model": str(tiny_bert), "seeds": 2})
    return cli


def overall(cli):
    return dict(cli.sql("SELECT measure, value FROM audit_results WHERE annotator IS NULL"))


def test_an_audit_fills_the_warehouse_and_the_report_and_a_second_computes_nothing(
    cli, tmp_path, page, monkeypatch
):
    np.savez(tmp_path / "audio.npz", ytid=IDS[:26], mean=VECTORS[:26])
    arguments = ("audit", write_captions(tmp_path / "mine.csv"), "--audio-features", tmp_path / "audio.npz")
    result = cli(*arguments)
    assert result.stdout.startswith("The captions give away their author far more than the music does")
    assert "2 of 28 captions have no audio" in result.stderr
    found = overall(cli)
    assert found["f1_text"] == 1 > found["f1_audio"] and found["chance_f1_text"] == 0.5
    shares = "SELECT measure, value FROM audit_results WHERE annotator = 'brisk' AND analysis = 'categories'"
    assert {"captions": 14, "share_tempo": 1, "share_mood": 0, "share_theme": 0}.items() <= set(
        cli.sql(shares)
    )

    page.goto((cli.home / "reports/report.html").as_uri())
    assert page.inner_text("#audit > p >> nth=0") == result.stdout.splitlines()[0]
    assert f"{HOSTILE} (14)" in page.inner_text("#audit .notice")
    assert [path.get_attribute("d").count("M") for path in page.locator(".authors path").all()] == [
        14,
        14,
        13,
        13,
    ]
    assert (page.locator(".recall .heat").count(), page.evaluate("window.ran")) == (2 * 3 * 2, None)

    monkeypatch.delattr("linernotes.features.text.transformer.load_pretrained")
    before = Home(cli.home).store.layout.versions()
    assert {"audit": "mine", "measure": "f1_text", "value": 1}.items() <= next(
        row for row in cli.json(*arguments) if row["measure"] == "f1_text"
    ).items()
    assert Home(cli.home).store.layout.versions() == before

    (tmp_path / "words.csv").write_text("Keyword;Category\nRain;Weather\n")
    other = write_captions(tmp_path / "mine.csv", ("key", "Written by", "text"))
    flags = (
        "--author-column",
        "written_by",
        "--caption-column",
        "text",
        "--keywords",
        tmp_path / "words.csv",
    )
    assert "Without audio" in cli("audit", other, *flags).stdout
    assert set(overall(cli)) == {"f1_text", "chance_f1_text"}
    assert cli.sql("SELECT annotator FROM audit_results WHERE measure = 'share_weather' AND value = 1") == [
        (HOSTILE,)
    ]


@pytest.mark.slow
def test_audio_files_are_embedded_once_whether_named_by_id_or_by_a_column(cli, tmp_path, monkeypatch):
    for number, name in enumerate(IDS[:10]):
        write_tone(tmp_path / "clips" / f"{name}.wav", frequency=200 + 900 * (number % 2) + number)
    cli("audit", write_captions(tmp_path / "a.csv", count=10), "--audio", tmp_path / "clips")
    assert overall(cli)["f1_audio"] == 1
    monkeypatch.delattr("linernotes.features.audio.msd_vgg.encoder.MsdVgg.load")
    rows = [{"author": n % 2, "caption": "Songs", "audio": f"clips/{IDS[n]}.wav"} for n in range(10)]
    assert "say little of who wrote them" in cli("audit", write_jsonl(tmp_path / "b.jsonl", rows)).stdout
    assert cli.sql("SELECT audit, count(music) FROM audit_captions GROUP BY 1 ORDER BY 1") == [
        ("a", 10),
        ("b", 10),
    ]


@pytest.mark.slow
def test_a_table_that_cannot_be_audited_is_refused_with_its_cause(cli, tmp_path):
    table = tmp_path / "captions.csv"
    pq.write_table(pa.table({"id": ["other"], "embedding": [[1.0]]}), tmp_path / "audio.parquet")
    features = ("--audio-features", tmp_path / "audio.parquet")
    assert "no author column" in cli.error("audit", write_captions(table, ("id", "who", "caption")))
    assert "only one author, 'solo'" in cli.error("audit", write_captions(table, authors=["solo"] * 2))
    assert "two authors with 5 each" in cli.error("audit", write_captions(table, count=9))
    assert "such as '-clip0', matches any audio" in cli.error("audit", write_captions(table), *features)
    assert "no id column" in cli.error("audit", write_captions(table, ("x", "author", "caption")), *features)
    assert "no caption with an author" in cli.error("audit")
    assert cli.sql("SELECT count(*) FROM audit_captions") == [(0,)]
    assert not any(row["failure"] for row in cli.json("status"))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"id": ["a", "a"], "mean": VECTORS[:2]}, "a has more than one row"),
        ({"id": ["a"], "mean": [[np.nan]]}, "not a number"),
        ({"id": ["a"], "mean": VECTORS}, "one vector for each id"),
        ({"id": np.array(["a"], object), "mean": [[1]]}, "allow_pickle"),
        ({"id": ["a"], "frames": [[1]]}, "needs one of embedding, mean"),
    ],
)
def test_bad_audio_features_are_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(LinernotesError, match=cause):
        read_features(tmp_path / "bad.npz")


def test_what_embed_writes_and_aspects_in_any_spelling_are_read(tmp_path):
    pq.write_table(pa.table({"path": ["clips/a.b.mp3"], "embedding": [[1.0]]}), tmp_path / "f.parquet")
    assert list(read_features(tmp_path / "f.parquet")) == ["a.b"]
    spellings = (
        ["slow", "it's"],
        str(["slow", "it's"]),
        "slow; it's",
        str(np.array(["slow", "it's"])),
        "[slow, it's]",
    )
    rows = [{"Annotator": 1.0, "caption": "Text", "aspect_list": aspects} for aspects in spellings]
    read = read_authored_captions(write_jsonl(tmp_path / "c.jsonl", rows), {})
    assert [(each.author, each.aspects) for each in read] == [("1", ["slow", "it's"])] * 5


@needs_shared
def test_musiccaps_gives_the_papers_counts_and_song_describer_has_no_authors(cli):
    captions = read_authored_captions(SHARED / "musiccaps/musiccaps-public.csv", {})
    written = [Written(each.author, each.caption, each.aspects) for each in captions]
    found = {(r.measure, r.annotator): r.value for r in category_shares(written, read_keywords(OUR_KEYWORDS))}
    assert [found["captions", str(n)] for n in range(10)] == [
        554,
        489,
        112,
        301,
        1383,
        33,
        895,
        708,
        180,
        866,
    ]
    assert [n for n in range(10) if found["share_tempo", str(n)] > 0.9] == [1, 7]
    assert "no author column" in cli.error("audit", SHARED / "musiccaps/song_describer.csv")


@pytest.mark.slow
def test_a_run_audits_the_editors_scores_each_and_learns_their_styles(cli, tmp_path, quick_settings):
    playlists = list(map(json.loads, write_catalogue(tmp_path, 54, audio=False).read_text().splitlines()))
    styles = STYLES | {"stranger": "Some {} for later."}
    for number, each in enumerate(playlists):
        each["owner"] = list(styles)[number // 18]
        each["description"] = styles[each["owner"]].format(GENRES[number % 3])
    cli.configure(**quick_settings)
    cli.configure(
        model={"name": "linernotes", "max_caption_tokens": 40},
        training={"max_epochs": 1},
        dataset={"held_out_editors": ["stranger"]},
    )
    cli("import", write_jsonl(tmp_path / "styled.jsonl", playlists))
    assert "give away their author far more than the music does" in cli("run").stderr

    with open_instance(Home(cli.home)) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("audit_authorship"), "author_not_given_away")
        check = instance.get_latest_asset_check_evaluation_record(key).evaluation
    assert (check.passed, check.severity) == (False, dg.AssetCheckSeverity.WARN)
    assert overall(cli)["f1_tags"] < 0.5
    assert "only one author, 'files'" in cli.error("audit", "--by", "service")

    scored = cli.sql(
        "SELECT owner, test_set, value FROM editor_scores WHERE metric = 'rouge_l' AND part = 'full'"
    )
    values = {(owner, test_set): value for owner, test_set, value in scored}
    assert set(values) == {("brisk", "internal"), ("wistful", "internal"), ("stranger", "unseen_editors")}
    assert "never trained on" in (cli.home / "reports/report.html").read_text()

    [brisk], [wistful] = (cli.json("caption", "p40", "--style", name.upper()) for name in STYLES)
    assert brisk["description"] == "Fast jazz at a high tempo."
    # Nothing shows that these tracks are sad, so that editor's pattern gives way.
    assert not wistful["description"].startswith(("Sad", "Fast")) and "jazz" in wistful["description"]
    assert "The styles are brisk, wistful" in cli.error("caption", "p40", "--style", "stranger")
