"""Embedding on a real Ray cluster of two nodes."""

import os
import shutil
from importlib.util import find_spec

import pytest

from linernotes.features.audio.cluster import RayEmbedder
from linernotes.features.audio.descriptors import OURS
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.streaming import Clip, embed_clips, file_clip
from tests.cli import Cli
from tests.samples import write_jsonl, write_tone

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the extra `ray`")


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # which keeps Ray on loopback
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    import ray
    from ray.cluster_utils import Cluster

    # Even with the dashboard and usage statistics off, this process asks the clouds' metadata addresses.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    monkeypatch.setattr("ray.cluster_utils.cluster_not_supported", False)
    node = {"num_cpus": 1, "num_gpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20}
    quick = {
        "health_check_initial_delay_ms": 0,
        "health_check_period_ms": 1000,
        "health_check_failure_threshold": 3,
    }
    cluster = Cluster(True, head_node_args=node | {"include_dashboard": False, "_system_config": quick})
    cluster.add_node(**node)
    yield cluster
    ray.shutdown()
    cluster.shutdown()


@pytest.mark.slow
def test_a_killed_node_loses_and_doubles_no_vector(cluster, cli, tmp_path, monkeypatch):
    tracks = [
        {"id": str(n), "audio": write_tone(tmp_path / f"{n}.wav", frequency=100 + 9 * n).name}
        for n in range(30)
    ]
    write_tone(tmp_path / "0.wav", seconds=1)
    write_tone(tmp_path / "1.wav", seconds=100, rate=48_000)  # too large to send, so it is decoded first
    cli("import", write_jsonl(tmp_path / "p.jsonl", [{"id": "p", "tracks": tracks}]))
    alone = Cli(shutil.copytree(cli.home, tmp_path / "alone"))
    alone("run", "audio_embeddings")

    embed, calls, [doomed] = RayEmbedder.__call__, iter(range(30)), cluster.worker_nodes

    def embed_and_kill(self, key, file):
        if next(calls) == 12:
            cluster.remove_node(doomed, allow_graceful=False)
        return embed(self, key, file)

    monkeypatch.setattr(RayEmbedder, "__call__", embed_and_kill)
    monkeypatch.delattr("linernotes.features.audio.streaming.analyse")
    cli.configure(audio={"ray_address": cluster.address})
    cli("run", "audio_embeddings")

    assert not cluster.worker_nodes
    for query in (
        "track_id, embedding, tag_probabilities FROM stored.audio_embeddings",
        "track_id, status FROM previews",
        "(track_id, name)::VARCHAR, value FROM track_values",
    ):
        assert cli.sql(f"SELECT {query} ORDER BY 1") == alone.sql(f"SELECT {query} ORDER BY 1")
    assert cli.sql("SELECT count(*) FROM stored.audio_embeddings") == [(29,)]


@pytest.mark.slow
def test_a_worker_opens_a_remote_clip_for_itself(cluster, tmp_path):
    file = write_tone(tmp_path / "a.wav")
    only_this = os.getpid()

    def open_elsewhere():
        assert os.getpid() != only_this
        return file.open("rb")

    [there], [here] = (
        embed_clips([clip], MsdVgg(), ray_address=address, descriptors=[OURS])
        for clip, address in (
            (Clip("a", open_elsewhere, is_remote=True), cluster.address),
            (file_clip("a", file), ""),
        )
    )
    assert there.embedding.tolist() == here.embedding.tolist()
    assert there.descriptions == here.descriptions and "loudness" in there.descriptions[0].values
