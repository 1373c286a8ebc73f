import csv
import io
import json

import pyarrow.parquet as pq
import pytest

from linernotes.home import Home
from linernotes.warehouse.store import Store
from tests.samples import write_catalogue, write_jsonl, write_tone


def test_a_malformed_line_changes_nothing(cli, tmp_path):
    good = write_catalogue(tmp_path, audio=False)
    (tmp_path / "tags.csv").write_text("artist,tag\nEve,rap\n,pop\n")
    assert "tags.csv, line 3" in cli.error("import", good, "--tags", tmp_path / "tags.csv")
    assert "Cannot read" in cli.error("import", good, tmp_path / "absent.csv")
    assert Store(cli.home).layout.versions() == {}


def test_an_empty_home_and_an_unknown_asset_get_plain_messages(cli):
    assert "has no playlists" in cli.error("run")
    assert "or the id of a stored playlist" in cli.error("caption", "p")
    assert "Did you mean scores?" in cli.error("run", "score")


@pytest.mark.slow
def test_a_run_on_too_few_playlists_to_split_says_so_and_still_suggests(configured, cli, tmp_path):
    configured()
    tracks = [{"id": f"t{n}", "artist": f"Reed Unit {n % 3}", "tags": ["jazz"]} for n in range(6)]
    playlists = [{"id": "p", "description": "Hits", "tracks": tracks}, {"id": "new", "tracks": tracks}]
    cli("import", write_jsonl(tmp_path / "p.jsonl", playlists))
    assert "Too few playlists to split: 1 of 2" in cli("run").stderr
    [suggested] = cli.json("sql", "FROM suggested_captions")
    assert (suggested["playlist_id"], suggested["run_id"]) == ("new", "untrained")
    assert "jazz" in f"{suggested['title']} {suggested['description']}".lower()
    assert cli.sql("SELECT run_id FROM training_runs UNION SELECT run_id FROM scores") == []
    details = {row["asset"]: row["details"] for row in cli.json("run")}
    assert details["suggested_captions"] == "new_captions=0" and "Too few playlists" in details["scores"]


def test_sql_is_read_only_and_names_its_errors(cli):
    assert "read-only" in cli.error("sql", "DROP VIEW playlists")
    assert "playlist" in cli.error("sql", "FROM playlist")


def test_a_query_that_runs_out_of_memory_names_the_setting(cli):
    cli.configure(storage={"memory_gb": 0.1})
    assert "raise `memory_gb`" in cli.error("sql", "SELECT len(list(range)) FROM range(100_000_000)")


def test_text_stays_text_in_every_format(cli):
    query = "SELECT '=1+1' AS a, -1 AS b, '[red]' || chr(27) || '[2J' AS c, "
    query += "'nan'::DOUBLE AS d, DATE '2021-03-01' AS a"
    assert cli.json("sql", query) == [
        {"a": "=1+1", "b": -1, "c": "[red]\x1b[2J", "d": None, "a_1": "2021-03-01"}
    ]
    assert list(csv.reader(io.StringIO(cli("sql", query, "--format", "csv").stdout)))[1][:2] == [
        "'=1+1",
        "-1",
    ]
    assert "[red] [2J" in cli("sql", query).stdout


def test_embed_writes_files_and_folders_and_skips_bad_audio(cli, tmp_path):
    paths = [write_tone(tmp_path / name) for name in ("one.wav", "clips/deep/it's [2].FLAC")]
    (tmp_path / "clips/bad.mp3").touch()
    (tmp_path / "clips/notes.txt").touch()
    result = cli("embed", paths[0], tmp_path / "clips", "--out", tmp_path / "out.parquet")
    assert "bad.mp3 (undecodable)" in result.stderr
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (table["path"], [len(vector) for vector in table["embedding"]]) == (
        list(map(str, paths)),
        [256, 256],
    )
    assert "no usable audio" in cli.error(
        "embed", tmp_path / "clips/bad.mp3", "--out", tmp_path / "out.parquet"
    )


@pytest.mark.slow
def test_caption_reads_a_new_file_in_any_order_and_stores_nothing(trained, tmp_path):
    write_tone(tmp_path / "a.wav", frequency=610)
    artists = ["P!nk Unit", "Zed", "P!nk Unit"]
    tracks = [
        {"title": str(n), "artists": [name], "tags": ["jazz"], "audio": "a.wav"}
        for n, name in enumerate(artists)
    ]
    playlists = [{"id": "forward", "tracks": tracks}, {"id": "rotated", "tracks": tracks[2:] + tracks[:2]}]
    before = Store(trained.home).layout.versions()
    captions = trained.json("caption", write_jsonl(tmp_path / "new.jsonl", playlists))
    assert [(row["title"], row["description"]) for row in captions] == [
        ("jazz mix", "the best jazz by P!nk Unit")
    ] * 2
    assert Store(trained.home).layout.versions() == before


def test_a_stored_playlist_gets_the_caption_that_the_graph_gave_it(trained):
    query = "SELECT playlist_id, title, description, confidence, evidence FROM predictions LIMIT 1"
    [expected] = trained.json("sql", query)
    assert trained.json("caption", expected["playlist_id"]) == [expected]
    five = trained.json("caption", expected["playlist_id"], "-n", 5)
    assert five[0] == expected and len({(row["title"], row["description"]) for row in five}) == 5
    assert "or the id of a stored playlist" in trained.error("caption", "x' OR true --")


@pytest.mark.slow
def test_a_model_says_which_modalities_it_cannot_use(cli, tmp_path, quick_settings):
    cli.configure(**quick_settings)
    cli.configure(training={"max_epochs": 1})
    cli("import", write_catalogue(tmp_path, audio=False))
    cli("run", "captioner")
    write_tone(tmp_path / "clips/a.wav")
    assert "trained on tags and artists only" in cli.error("caption", tmp_path / "clips")
    file = tmp_path / "playlist.json"
    file.write_text(json.dumps({"id": "new", "tracks": [{"id": "clips/a.wav", "artist": "Eve", "tags": []}]}))
    assert "ignores the audio" in cli("caption", file).stderr


def test_the_demo_runs_the_graph_and_says_that_it_switched_encoders(cli):
    result = cli("demo")
    assert "uses minilm instead" in result.stderr
    assert all(
        part in result.stdout
        for part in ("never saw", "synthetic", "cider", "bare folder", "report.html", "try next")
    )
    assert cli.sql("SELECT modalities FROM training_runs") == [(["profile"],)]


@pytest.mark.slow
def test_the_demo_trains_the_model_that_is_named_and_keeps_what_was_set(cli, quick_settings):
    (cli.home / "synthetic").mkdir(parents=True)  # as after an earlier demo
    cli.configure(**quick_settings)
    cli.configure(model={"name": "linernotes"}, training={"max_epochs": 1})
    assert "cider" in cli("demo", "--model", "PlayNTell").stdout
    assert cli.sql("SELECT model, decoder FROM training_runs") == [
        ("playntell", quick_settings["model"]["decoder"])
    ]
    assert Home(cli.home).settings.training.max_minutes == 2


def test_the_demo_refuses_an_unknown_model_before_it_writes(cli):
    assert "playntell" in cli.error("demo", "--model", "gpt5")
    assert not cli.home.exists()


def test_the_demo_leaves_a_users_home_alone(cli):
    cli("status")
    assert "a home of your own" in cli.error("demo")


def test_caption_reads_a_files_own_audio_where_its_track_id_is_taken(trained, tmp_path):
    write_tone(tmp_path / "other.wav", frequency=1800)
    playlists = [{"id": "p", "tracks": [{"id": "rock-0", "audio": "other.wav"}]}]
    [caption] = trained.json("caption", write_jsonl(tmp_path / "new.jsonl", playlists))
    assert "Rock Unit" not in caption["description"]


def test_one_id_for_unrelated_playlists_of_two_sources_is_warned_of(cli, tmp_path):
    def imported(source, title, track):
        file = write_jsonl(tmp_path / "p.jsonl", [{"id": "1", "title": title, "tracks": [{"id": track}]}])
        return cli("import", file, "--source", source).stderr

    assert "different ids" not in imported("a", "Mix", "t") + imported("b", "Renamed", "t")
    assert "such as '1', name other playlists" in imported("c", "Other", "u")
