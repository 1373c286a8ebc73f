from datetime import UTC, datetime

import pytest

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.value_files import read_values


def read(tmp_path, text):
    (tmp_path / "values.csv").write_text(text, encoding="utf-8")
    return [
        (each.track_id, each.name, each.value, each.observed_at)
        for each in read_values(tmp_path / "values.csv")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "track_id,tempo,loudness\na,120.5,-7\nb,,NA\n",
        "Our values\n\nTrack ID;BPM;Loudness\r\na;120,5;−7\r\n;;\r\n",
        "track_id\ttitle\ttempo\tloudness\tmood\na\t1999\t120.5\t-7\tsad\n",
    ],
)
def test_numbers_are_read_however_the_table_is_saved(tmp_path, text):
    assert read(tmp_path, text) == [("a", "tempo", 120.5, None), ("a", "loudness", -7, None)]


def test_a_date_says_when_a_value_held(tmp_path):
    assert read(tmp_path, "track_id,date,plays\na,2021-03-01,7\n") == [
        ("a", "plays", 7, datetime(2021, 3, 1, tzinfo=UTC))
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("track_id,tempo\na,120\nb,fast\n", "line 3: `tempo` should be a number"),
        ('track_id,plays\na,"1,234"\n', "thousands or decimals"),
        ("track_id,tempo\n,120\n", "`track_id` is empty"),
        ("track_id,mood\na,sad\n", "no column of numbers"),
        ("track_id,tempo\na,1e999\nb,1\n", "too large"),
        ("artist,tempo\na,120\n", "track_id"),
    ],
)
def test_a_bad_table_names_its_cause(tmp_path, text, cause):
    with pytest.raises(LinernotesError, match=cause):
        read(tmp_path, text)


def test_a_corrected_value_replaces_the_old_and_exportifys_are_kept(cli, tmp_path):
    (tmp_path / "mix.csv").write_text(
        "Track URI,Track Name,Artist Name(s),Energy,Tempo,Key\n"
        "spotify:track:a,Take,Amber Kite,0.5,98.1,undefined\n"
    )
    (tmp_path / "values.csv").write_text("track_id,tempo\na,196.2\n")
    cli("import", tmp_path / "mix.csv")
    assert cli.sql("SELECT name, value FROM track_values ORDER BY name") == [("energy", 0.5), ("tempo", 98.1)]
    assert "1 values" in cli("import", "--values", tmp_path / "values.csv").stdout
    assert "0 values" in cli("import", "--values", tmp_path / "values.csv").stdout
    assert cli.sql("SELECT value FROM track_values WHERE name = 'tempo'") == [(196.2,)]
