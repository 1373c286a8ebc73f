import csv
import json
import subprocess

import pyarrow.parquet as pq

from tests.samples import add, playlist

TITLES = ["+1", "-1", "=1+1", "@A1", "plain, é"]
QUERY = "SELECT title, -n_tracks AS negative FROM playlists ORDER BY 1"


def test_results_export_exactly_to_parquet_and_as_text_to_csv(cli, store, tmp_path):
    add(store, [playlist(title, title=title) for title in TITLES])
    for name in ("out.parquet", "it's.csv"):
        cli("sql", QUERY, "--out", tmp_path / name)
    assert pq.read_table(tmp_path / "out.parquet")["title"].to_pylist() == TITLES
    with (tmp_path / "it's.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [[f"'{title}", "-3"] for title in TITLES[:4]] + [
            [TITLES[4], "-3"]
        ]


def test_a_failed_export_leaves_the_old_file(cli, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    cli.error("sql", "SELECT error('late') FROM range(3)", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    assert ".parquet" in cli.error("sql", "SELECT 1", "--out", tmp_path / "out.xlsx")


def test_the_shell_reads_statements_over_lines_and_outlives_an_error(cli):
    script = "SELECT 'a;\nb' -- it's;\n AS text;\nSELEC 1;\n"
    script += ".describe scores\n/* it's */\n.tables\nSELECT 2 AS last;\n.quit\nSELECT 3;"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with cli.spawn("sql", "--format", "json", **pipes) as shell:
        out, errors = shell.communicate(script)
    text, columns, tables, last = json.loads("[" + out.replace("]\n[", "],[") + "]")
    assert (text, last) == ([{"text": "a;\nb"}], [{"last": 2}])
    assert columns[0]["column_name"] == "run_id"
    assert {"playlists", "similar_tracks(track, k)"} <= {row["name"] for row in tables if row["comment"]}
    assert ("SELEC" in errors, shell.returncode) == (True, 1)


def test_a_carriage_return_starts_no_new_row(cli):
    assert cli("sql", "SELECT 'a' || chr(13) || '=1' AS x", "--format", "csv").stdout == 'x\n"a\r=1"\n'
