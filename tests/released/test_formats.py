"""What a release stored opens, whole, in every later one."""

import shutil

import pytest
from deltalake import DeltaTable

from linernotes import FeatureStore
from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.dataset.splits import split_of
from linernotes.home import Home
from linernotes.models.captioners.interface import CaptionModel, Recipe
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.tables import FORMAT_VERSION, TABLES
from tests.cli import Cli
from tests.released.freeze import encoder_versions
from tests.released.home import FROZEN, build_home, entries, rows_of
from tests.samples import query, write_catalogue


@pytest.fixture(scope="module", params=FROZEN, ids=lambda file: file.stem)
def frozen(request):
    return request.param


@pytest.fixture(scope="module")
def _built(frozen, tmp_path_factory):
    return build_home(frozen, tmp_path_factory.mktemp("released"))


@pytest.fixture
def old(_built, tmp_path):
    return Cli(shutil.copytree(_built, tmp_path / "old"))


def test_a_changed_table_takes_a_new_format():
    [today] = [file for file in FROZEN if file.stem == f"format_{FORMAT_VERSION}"]
    assert {name: rows_of(table).schema for name, table in entries(today, "table").items()} == {
        table.name: table.schema for table in TABLES
    }


def test_every_row_and_materialisation_is_there_also_after_maintenance(frozen, old):
    old("maintain", "--keep-days", 0)
    store = Home(old.home).store
    for name, table in entries(frozen, "table").items():
        expected = rows_of(table)
        found = store.connect().sql(f"FROM stored.{name}").to_arrow_table().select(expected.schema.names)
        assert found.cast(expected.schema).equals(expected), name
    for name, view in entries(frozen, "view").items():
        assert query(store, f"SELECT count(*) FROM {name}") == [(view["rows"],)], name
    assert {row["asset"] for row in old.json("status") if row["materialized_at"]} == set(
        entries(frozen, "asset")
    )


def test_every_model_loads_and_its_training_set_is_rebuilt(frozen, old):
    runs = old.sql("SELECT run_id, n_train FROM training_runs JOIN training_sets USING (training_set_id)")
    assert len(runs) == len(rows_of(entries(frozen, "table")["training_runs"])) >= 6
    for run_id, count in runs:
        if Recipe.read(folder := old.home / "models" / run_id).is_runnable:
            captioner = CaptionModel.load(folder)
            playlist = PlaylistInputs(ranked_artists=["Eve"], tag_counts={"rock": 1}, tracks=["rock-0"])
            assert len(captioner.caption([playlist])) == 1
        else:
            assert Recipe.read(folder).options.name in ("linernotes", "llm")
        assert FeatureStore(old.home).training_set_of(run_id).to_arrow("train").num_rows == count


def test_nothing_is_imported_or_embedded_again_and_the_stored_model_captions(frozen, old, tmp_path):
    file = write_catalogue(tmp_path, 12, False, copies=frozen.stem == "format_1")
    assert "updated 0 playlist snapshots, 0 tracks and 0 tags" in old("import", file).stdout
    assert "rock" in old("caption", "p0").stdout.lower()
    assert {name: each["version"] for name, each in entries(frozen, "encoder").items()} == encoder_versions()


@pytest.mark.parametrize(
    "frozen",
    [*FROZEN[:-1], pytest.param(FROZEN[-1], marks=pytest.mark.slow)],
    ids=lambda file: file.stem,
    indirect=True,
)
def test_a_run_adds_todays_columns_and_keeps_the_older_runs(old, tmp_path):
    def stored(table, runs):
        return old.sql(f"FROM {table} WHERE run_id IN {runs} ORDER BY ALL")

    runs = tuple(run_id for (run_id,) in old.sql("SELECT run_id FROM training_runs"))
    old("report")
    assert "CIDEr" in (old.home / "reports/report.html").read_text(encoding="utf-8")
    before = [stored(table, runs) for table in ("training_runs", "predictions", "scores")]
    old.configure(model={"name": "linernotes"}, training={"seed": 1})
    old("import", write_catalogue(tmp_path, 12, False))  # those of format 1 are copies, too few to split
    old("run", "scores", "suggested_captions")
    assert (
        all(before)
        and [stored(table, runs) for table in ("training_runs", "predictions", "scores")] == before
    )
    assert all((old.home / "models" / run_id).is_dir() for run_id in runs)
    for table, column in (
        ("predictions", "evidence"),
        ("suggested_captions", "confidence"),
        ("scores", "rule_value"),
    ):
        assert old.sql(f"SELECT bool_and({column} NOTNULL) FROM {table} WHERE run_id NOT IN {runs}") == [
            (True,)
        ]


def test_a_model_that_cannot_run_is_trained_again_or_else_the_built_in_writer_stands_in(tmp_path, cli):
    old = Cli(build_home(FROZEN[0], tmp_path / "old"))
    [(run_id,)] = old.sql("SELECT run_id FROM training_runs WHERE model = 'linernotes'")
    before = sorted((old.home / "models" / run_id).iterdir())
    old.configure(model={"name": "linernotes"})
    old("model", "use", run_id)
    assert f"cannot run model {run_id}, so it was trained again" in old("caption", "p0").stderr
    assert "trained again" not in old("caption", "p0").stderr
    assert (old.home / "models/pinned").read_text() != run_id
    assert old.sql(
        "SELECT count(*), count(DISTINCT training_set_id) FROM training_runs WHERE model = 'linernotes'"
    ) == [(2, 1)]
    assert sorted((old.home / "models" / run_id).iterdir()) == before

    old("model", "export", run_id, tmp_path / "m.zip")
    cli("model", "import", tmp_path / "m.zip")
    result = cli("caption", write_catalogue(tmp_path, 3, False))
    assert "the built-in writer stands in" in result.stderr and "rock" in result.stdout.lower()


@pytest.mark.parametrize(
    ("table", "wrong", "asked", "right"),
    [
        ("tracks", {"audio_path": "'/lists/s3:/music/a.mp3'"}, "audio_path", [("s3://music/a.mp3",)]),
        ("track_values", {"name": "'key'", "value": "-1", "provider": "'file'"}, "value", []),
    ],
)
def test_what_was_stored_wrongly_is_mended_once(tmp_path, table, wrong, asked, right):
    home, versions = build_home(FROZEN[1], tmp_path / "old"), set()
    DeltaTable(home / "tables" / table).update(wrong)
    for _ in range(2):  # as after a kill
        (home / "format.json").write_text('{"format_version": 2}')
        assert Cli(home).sql(f"SELECT DISTINCT {asked} FROM {table}") == right
        versions.add(DeltaTable(home / "tables" / table).version())
    assert versions == {2}


@pytest.mark.parametrize(
    ("track", "stored"),
    [
        (Track(title=" Déjà  Vu", artists=("BEYONCÉ", "Guest")), "beyonce :: deja vu"),
        (Track(title="Don’t", artists=("!!!",)), "!!! :: don't"),
        (Track(title="봄날", artists=("방탄소년단",)), "방탄소년단 :: 봄날"),
        (Track(title="Mất", artists=("Đen",)), "đen :: mất"),
        (Track(title="Neon", isrc="XX0000000001"), "isrc:XX0000000001"),
        (Track(audio_path="/music/a.mp3"), "file:/music/a.mp3"),
        (Track(title="Neon"), "? :: neon"),
    ],
)
def test_a_track_without_an_id_keeps_the_one_that_it_was_given(track, stored):
    assert track.track_id == stored


def test_a_playlist_keeps_its_split():
    """By second letters: tRain, vAlidation, tEst."""
    assert "".join(split_of(str(n), 0, 0.2, 0.2)[1] for n in range(20)) == "rrrrarrerarrrrrerrer"
