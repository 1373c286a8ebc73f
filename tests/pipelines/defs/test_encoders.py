"""Encoders side by side: VGGish, imported vectors, and the audio network's tags."""

import importlib.util
import subprocess
import sys
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linernotes import FeatureStore
from linernotes.errors import LinernotesError
from linernotes.features.audio.vggish import Vggish
from linernotes.home import Home
from linernotes.pipelines.sources.files.vector_files import read_vectors
from linernotes.pipelines.sources.records import Tag
from linernotes.settings.encoders import VGGISH_HANDLE
from tests.samples import add, write_jsonl, write_tone
from tests.standins.server import Response

# VGGish's signature and framing, with the loudness of each frame in place of its network.
SAVE_MODEL = """
import sys, tensorflow as tf
class Model(tf.Module):
    def __init__(self):
        self.scale = tf.Variable(tf.range(1.0, 129.0))
    @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
    def __call__(self, waveform):
        tf.debugging.assert_less_equal(tf.abs(waveform), 1.0)
        return tf.reduce_max(tf.signal.frame(waveform, 15600, 15360), axis=1, keepdims=True) * self.scale
tf.saved_model.save(Model(), sys.argv[1])
"""


@pytest.mark.skipif(not importlib.util.find_spec("tensorflow_hub"), reason="needs the vggish extra")
@pytest.mark.slow
def test_vggish_is_backfilled_beside_msd_vgg_from_a_folder_and_loads_from_a_handle(
    cli, tmp_path, bystander, monkeypatch
):
    subprocess.run([sys.executable, "-c", SAVE_MODEL, tmp_path / "vggish"], check=True)
    lengths = {"long": 4, "middling": 1.5, "short": 0.9}
    tracks = [
        {"id": name, "audio": write_tone(tmp_path / f"{name}.wav", seconds).name}
        for name, seconds in lengths.items()
    ]
    cli("import", write_jsonl(tmp_path / "p.jsonl", [{"id": "p", "tracks": tracks}]))
    cli("run", "previews")

    cli.configure(audio={"encoder": "vggish", "vggish_model": str(tmp_path / "vggish")})
    assert cli.spawn("run", "previews").wait() == 0  # TensorFlow stays out of this process
    stored = "SELECT encoder, track_id, len(embedding) FROM audio_embeddings ORDER BY ALL"
    assert cli.sql(stored) == [("msd-vgg", "long", 256), ("vggish", "long", 128), ("vggish", "middling", 128)]
    assert cli.sql("SELECT track_id, status FROM previews WHERE status != 'ok'") == [("short", "too_short")]
    monkeypatch.delattr(Vggish, "load")
    cli("run", "previews")  # nothing is missing, so nothing loads

    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "vggish", ".")
    bystander.script = lambda request: Response((tmp_path / "model.tar.gz").read_bytes())
    monkeypatch.setenv("TFHUB_CACHE_DIR", str(tmp_path / "hub"))
    cli.configure(audio={"vggish_model": f"{bystander.url}/google/vggish/1"})
    assert cli.spawn("embed", tmp_path / "long.wav", "--out", tmp_path / "out.parquet").wait() == 0
    assert pq.read_table(tmp_path / "out.parquet")["embedding"][0].as_py()[:2] == pytest.approx(
        [0.5, 1], abs=0.01
    )


def test_vggish_names_its_extra_and_its_version_follows_its_weights(tmp_path, monkeypatch):
    versions = {Vggish(VGGISH_HANDLE).version, Vggish("https://tfhub.dev/google/vggish/1").version}
    for graph in (b"one", b"two"):
        (tmp_path / "saved_model.pb").write_bytes(graph)
        versions.add(Vggish(tmp_path).version)
    assert len(versions) == 3
    monkeypatch.setitem(sys.modules, "tensorflow_hub", None)
    with pytest.raises(LinernotesError, match=r"-m pip install 'linernotes\[vggish\]'"):
        Vggish(tmp_path).load()


@pytest.mark.slow
def test_imported_vectors_stand_beside_the_others_and_train_a_model(trained, tmp_path):
    ids = [row[0] for row in trained.sql("SELECT track_id FROM audio_embeddings")]
    pq.write_table(
        pa.table({"Track ID": ids, "embedding": [[1.0, n] for n in range(9)]}), tmp_path / "audio.parquet"
    )
    pq.write_table(pa.table({"word": ["Rock"], "embedding": [[1, 2, 3]]}), tmp_path / "tags.parquet")
    files = ("--vectors", tmp_path / "audio.parquet", "--vectors", tmp_path / "tags.parquet")
    assert "--encoder NAME" in trained.error("import", *files)
    for count in (10, 0):
        assert f"Added {count} vectors" in trained("import", *files, "--encoder", "mine").stdout
    mine = {"encoder": "imported:mine"}
    trained.configure(audio=mine, tags=mine, training={"max_epochs": 1})
    assert "refuses those from imported:mine" in trained.error("caption", "p0")
    trained("run", "captioner")
    [row] = FeatureStore(trained.home).playlist_features(["p0"]).to_pylist()
    assert (len(row["audio"][0]), row["tags"]) == (2, [[1, 2, 3]])
    assert trained.sql("SELECT count(*), count(DISTINCT encoder) FROM audio_embeddings") == [(18, 2)]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"track_id": ["b", "b"], "embedding": [[1, 2], [1, 2]]}, "b has more than one row"),
        ({"track_id": ["b"], "embedding": [[1, 2, 3]]}, "has 3 values, and the others 2"),
        ({"track_id": ["b"], "embedding": [[1, float("nan")]]}, "not a number"),
        ({"track_id": ["b"], "embedding": [[0, 0]]}, "all zeros"),
        ({"track_id": ["b", "c"], "embedding": [[1, 2], None]}, "vector of c is missing"),
        ({"track_id": ["a"], "embedding": [[2, 1]]}, "a already has another vector"),
        ({"track_id": ["b"], "embedding": ["text"]}, "Cannot read"),
        ({"track_id": [7.0], "embedding": [[1, 2]]}, "save it as text"),
        ({"path": ["b"], "embedding": [[1, 2]]}, "needs one of track_id, word"),
    ],
)
def test_bad_vectors_are_named(store, tmp_path, columns, cause):
    pq.write_table(pa.table({"track_id": ["a"], "embedding": [[1, 2]]}), tmp_path / "v.parquet")
    store.append_new(*next(read_vectors(store.connect(), tmp_path / "v.parquet", "imported:x")))
    pq.write_table(pa.table(columns), tmp_path / "v.parquet")
    with pytest.raises(LinernotesError, match=cause):
        next(read_vectors(store.connect(), tmp_path / "v.parquet", "imported:x"))


def test_audio_tags_are_offered_where_discogs_has_none_and_read_only_on_request(trained):
    add(Home(trained.home).store, tags=[Tag("track", "rock-0", "Rock", provider="discogs")])
    offered = dict(
        trained.sql("SELECT track_id, list(tag) FROM track_tags WHERE provider = 'audio' GROUP BY 1")
    )
    likeliest = dict(trained.sql("SELECT track_id, arg_max(tag, probability) FROM audio_tags GROUP BY 1"))
    assert set(likeliest) - set(offered) == {"rock-0"}
    assert all(likeliest[track] in tags and len(tags) <= 3 for track, tags in offered.items())

    def words():
        return FeatureStore(trained.home).playlist_features(["p1"])["tag_words"][0].as_py()

    assert words() == ["jazz"]
    trained.configure(tags={"from_audio": True})
    trained("run", "tag_embeddings")
    assert likeliest["jazz-0"].lower().split()[0] in words()
