"""The whole graph, through the command line and Dagster."""

import shutil
import time

import dagster as dg
import duckdb
import pytest

from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.training_set import read_training_set
from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.definitions import defs
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, PREVIEWS
from tests.samples import write_catalogue, write_jsonl, write_tone


def test_every_asset_is_described_checked_and_connected():
    with dg.DagsterInstance.ephemeral():
        graph = defs.resolve_asset_graph()
    made = [node for node in graph.asset_nodes if node.is_materializable]
    assert {node.key.to_user_string() for node in made} == set(ASSET_NAMES)
    assert all(node.description for node in graph.asset_nodes)
    assert {node.key.path[0] for node in made if "query" not in node.metadata} == {"report"}
    unchecked = {node.key.to_user_string() for node in made if not node.check_keys}
    assert unchecked == {"report", "audit_categories", "audit_retrieval"}
    warning = [key.name for key in graph.asset_check_keys if not graph.get_check_spec(key).blocking]
    assert warning == ["author_not_given_away"]
    assert dg.AssetSelection.assets("report").upstream().resolve(graph) == {node.key for node in made}


def test_a_stock_client_sees_predictions_beside_the_editors_captions(trained):
    trained("status")
    with duckdb.connect(trained.home / "linernotes.duckdb", read_only=True) as db:
        pairs = db.execute("SELECT prediction, reference FROM predictions").fetchall()
        assert len(pairs) == db.execute("SELECT count(*) FROM dataset WHERE split = 'test'").fetchone()[0] > 1
        assert all(prediction.lower() + "." == reference.lower() for prediction, reference in pairs)
        assert db.execute(
            "SELECT count(*), min(value) FILTER (metric = 'rouge_l') FROM scores"
        ).fetchall() == [(28, 100)]
        [(suggested, title)] = db.execute(
            "SELECT playlist_id, lower(title) FROM suggested_captions"
        ).fetchall()
        assert suggested == "p29" and "techno" in title != "techno mix"  # other playlists have its own title
        assert db.execute(
            "SELECT count(*), any_value(typeof(embedding)) FROM audio_embeddings"
        ).fetchall() == [(9, "FLOAT[256]")]


def test_runs_and_their_metadata_are_in_dagsters_history(trained):
    with open_instance(Home(trained.home)) as instance:
        assert [(run.job_name, run.is_success) for run in instance.get_runs()] == [
            ("cli_run", True),
            ("cli_import", True),
        ]
        metadata = instance.get_latest_materialization_event(
            dg.AssetKey("audio_embeddings")
        ).asset_materialization.metadata
    assert (metadata["dagster/row_count"].value, metadata["coverage"].value) == (9, 9 / 39)
    assert all(row["materialized_at"] and not row["failure"] for row in trained.json("status"))


def test_a_second_run_embeds_trains_and_writes_nothing(trained, monkeypatch):
    for work in (
        "linernotes.features.audio.msd_vgg.encoder.MsdVgg.load",
        "linernotes.features.text.transformer.Transformer.encode",
        "linernotes.models.captioners.interface.CaptionModel.untrained",
        "linernotes.models.captioners.interface.CaptionModel.load",
        "linernotes.models.scoring.scores.Scorer.score",
    ):
        monkeypatch.delattr(work)
    before = Store(trained.home).layout.versions()
    trained("run")
    assert Store(trained.home).layout.versions() == before


@pytest.mark.slow
def test_a_new_undescribed_playlist_is_embedded_and_captioned_without_training(trained, tmp_path):
    write_tone(tmp_path / "new.wav")
    tracks = [{"id": "rock-0"}, {"id": "new", "audio": "new.wav", "tags": ["Rock", "loud"]}]
    trained("import", write_jsonl(tmp_path / "new.jsonl", [{"id": "new", "tracks": tracks}]))
    details = {row["asset"]: row["details"] for row in trained.json("run")}
    assert "new_vectors=1," in details["audio_embeddings"]
    assert "new_words=1," in details["tag_embeddings"]
    assert "trained=False" in details["captioner"]
    assert (details["predictions"], details["suggested_captions"]) == ("new_captions=0", "new_captions=1")


def test_a_training_set_holds_one_version_of_each_encoder(trained):
    store = Store(trained.home)
    other = {
        "track_id": "rock-0",
        "encoder": "other",
        "encoder_version": "other@1",
        "dimensions": 2,
        "embedding": [1, 2],
    }
    store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows([other]))
    trained("run", "training_set")
    [(training_set_id,)] = trained.sql("SELECT training_set_id FROM training_sets")
    training_set = read_training_set(store, training_set_id)
    assert training_set.encoders == Home(trained.home).encoders != EncoderVersions("other@1", "")
    assert {example.inputs.audio.shape for example in training_set.examples(store, ["audio"])[0]} == {
        (3, 256)
    }


@pytest.mark.parametrize(
    ("track_id", "value", "check"),
    [("rock-0", 1.0, "unique_keys"), ("broken", float("nan"), "finite_vectors")],
)
def test_a_failed_check_names_the_row_and_blocks_training(trained, track_id, value, check):
    home = Home(trained.home)
    row = {
        "track_id": track_id,
        "encoder_version": home.encoders.audio,
        "dimensions": 256,
        "embedding": [value] * 256,
    }
    home.store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows([row]))
    trained.configure(training={"seed": 1})
    message = trained.error("run")
    assert check in message and f"track_id={track_id}" in message
    assert trained.sql("SELECT count(*) FROM training_runs") == [(1,)]
    assert [row["asset"] for row in trained.json("status") if check in (row["failure"] or "")] == [
        "audio_embeddings"
    ]


def test_bad_audio_gets_a_status_and_is_tried_again_only_when_it_changes(cli, tmp_path):
    write_tone(tmp_path / "ok.wav")
    write_tone(tmp_path / "short.wav", seconds=1)
    (tmp_path / "corrupt.wav").write_bytes(b"not audio")
    (tmp_path / "empty.wav").touch()
    tracks = [{"id": name, "audio": f"{name}.wav"} for name in ("ok", "short", "corrupt", "empty", "absent")]
    cli("import", write_jsonl(tmp_path / "p.jsonl", [{"id": "p", "tracks": [*tracks, {"id": "silent"}]}]))
    cli("run", "audio_embeddings")
    statuses = {
        "ok": "ok",
        "short": "too_short",
        "corrupt": "undecodable",
        "empty": "undecodable",
        "absent": "retry",
    }
    assert dict(cli.sql("SELECT track_id, status FROM previews")) == statuses | {"silent": "no_preview"}
    assert cli.sql("SELECT track_id FROM audio_embeddings") == [("ok",)]

    write_tone(tmp_path / "corrupt.wav")
    write_tone(tmp_path / "absent.wav")
    assert {row["asset"]: row["details"] for row in cli.json("run", "previews")}["previews"] == "new_ok=2"


def test_a_vector_whose_status_was_lost_is_not_embedded_twice(trained):
    Store(trained.home).replace(PREVIEWS, PREVIEWS.rows([]))
    trained("run", "previews")
    assert trained.sql(
        "SELECT status, count(*) FROM previews JOIN audio_embeddings USING (track_id) GROUP BY 1"
    ) == [("ok", 9)]


@pytest.mark.slow
def test_training_resumes_after_sigkill(trained):
    trained.configure(training={"max_epochs": 3})
    process = trained.fork("run", "captioner")
    while not list(trained.home.glob("models/*/resume.safetensors")):
        assert process.is_alive()
        time.sleep(0.01)
    process.kill()
    process.join()
    assert "Resuming training from step" in trained("run", "captioner").stderr
    assert trained.sql("SELECT epochs FROM training_runs ORDER BY stored_at") == [(25,), (3,)]


@pytest.mark.slow
def test_without_music_w2v_a_run_stops_and_says_what_to_do(cli, tmp_path):
    cli("import", write_catalogue(tmp_path, audio=False))
    message = cli.error("run")
    assert "`vectors`" in message and 'encoder = "minilm"' in message
    assert {row["asset"]: row["failure"] for row in cli.json("status")}["tag_embeddings"] in message


@pytest.mark.slow
def test_a_deleted_model_is_trained_and_scored_again(trained):
    [(run_id, count)] = trained.sql("SELECT run_id, count(*) FROM predictions GROUP BY 1")
    shutil.rmtree(trained.home / "models" / run_id)
    details = {row["asset"]: row["details"] for row in trained.json("run")}
    assert details["predictions"] == f"new_captions={count}"
