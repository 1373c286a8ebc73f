from linernotes.features.dataset.inputs import EncoderVersions, list_inputs
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TAG_EMBEDDINGS
from tests.samples import add, playlist

ENCODERS = EncoderVersions("audio@1", "tags@1")


def test_the_digest_of_the_inputs_changes_with_each_thing_that_the_model_reads(store):
    """Captions are reused, and training is skipped, wherever it is the same."""
    for table, version in [(AUDIO_EMBEDDINGS, ENCODERS.audio), (TAG_EMBEDDINGS, ENCODERS.tags)]:
        recipe = {"encoder_version": version, "dimensions": 1, "embedding": [1]}
        store.append(table, table.rows({table.key[0]: key, **recipe} for key in ("aa", "bb")))
    tracks = [Track("nothing"), Track("aa"), Track("bb"), Track("matched")]
    tracks += [Track(f"tag {key}", tags=(key,)) for key in ("aa", "bb")]
    tracks += [Track(f"by {key}", artists=(key,)) for key in ("aa", "bb")]
    add(store, [playlist(track.id, [track]) for track in tracks])

    digests = set()
    for target in ("aa", "bb"):
        staged = Staged()
        staged.add_alias("matched", Track(target), "manual")
        staged.store(store)
        digests |= set(list_inputs(store.connect(), "playlists", ENCODERS)["inputs_hash"].to_pylist())
    assert len(digests) == len(tracks) + 1
