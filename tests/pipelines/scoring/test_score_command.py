import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.samples import QUICK_SCORING, write_jsonl

ROWS = [
    {
        "reference": "<title> Rock <description> Loud, old songs",
        "prediction": "<title> rock <description> loud tunes",
    },
    {
        "reference": "<title> Jazz <description> Soft horns",
        "prediction": "<title> Jazz <description> Soft horns",
    },
    {"reference": "<title> Folk <description> Warm strings", "prediction": ""},
]


@pytest.fixture
def score(cli):
    cli.configure(scoring=QUICK_SCORING)
    return lambda *arguments: {(row["part"], row["metric"]): row for row in cli.json("score", *arguments)}


def test_every_format_gives_the_same_scores(score, tmp_path):
    expected = score(write_jsonl(tmp_path / "a.jsonl", ROWS))
    assert expected["title", "rouge_l"]["value"] == pytest.approx(200 / 3)
    assert (
        expected["full", "cider"]["low"]
        < expected["full", "cider"]["value"]
        < expected["full", "cider"]["high"]
    )
    (tmp_path / "a.json").write_text(json.dumps(ROWS, indent=2))
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "a.parquet")
    lines = [
        "Our results",
        "",
        "Id; PREDICTION ;Reference",
        *(f"7;{r['prediction']};{r['reference']}" for r in ROWS),
        ";;",
    ]
    (tmp_path / "a.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    for name in ("a.json", "a.parquet", "a.csv"):
        assert score(tmp_path / name) == expected
    assert (
        score(tmp_path / "a.csv", "--markers")["full", "bleu1"]["value"] > expected["full", "bleu1"]["value"]
    )


def test_plain_text_is_scored_whole_with_novelty_and_a_test_against_a_baseline(score, tmp_path):
    rows = [{"reference": f"good song {n}", "prediction": f"song {n}", "baseline": "song"} for n in range(4)]
    (tmp_path / "train.csv").write_text("caption\nSong 1!\n")
    found = score(write_jsonl(tmp_path / "a.jsonl", rows), "--train", tmp_path / "train.csv")
    assert {part for part, _ in found} == {"full"}
    assert (found["full", "novel"]["value"], found["full", "novel"]["baseline_value"]) == (75, 100)
    assert found["full", "rouge_l"]["p_value"] == 2 / 2**4  # four equal gaps: the sign test


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "gold,output\na,b\n", "the columns reference and prediction"),
        ("a.csv", "reference,prediction\n", "has no rows"),
        ("a.csv", "reference,prediction\na,b\n,c\n", "line 3: the `reference` has no words"),
        ("a.csv", f"reference,prediction\na,{'b ' * 301}\n", "longer than 300 words"),
        ("a.jsonl", '{"reference": ["a"], "prediction": "b"}', "`reference` should be text"),
        ("a.jsonl", '{"reference": "a"}', "line 1: a row needs the columns"),
        ("a.parquet", "not parquet", "as Parquet"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, text, cause, cli, tmp_path):
    (tmp_path / name).write_text(text)
    assert cause in cli.error("score", tmp_path / name)
