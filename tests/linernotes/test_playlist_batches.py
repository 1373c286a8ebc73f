from datetime import UTC, datetime

import numpy as np
import pytest
import torch

from linernotes import FeatureStore, LinernotesError
from linernotes.features.online.index import Index
from linernotes.home import Home
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS
from tests.cli import Cli
from tests.samples import add, playlist
from tests.test_manual import blocks

EARLY, LATE = datetime(2026, 2, 1, tzinfo=UTC), datetime(2026, 4, 1, tzinfo=UTC)
VECTORS = np.eye(6, 256)


@pytest.fixture
def home(tmp_path):
    """Tracks t0 to t5 have a vector each."""
    cli = Cli(tmp_path / "linernotes-home")
    cli.configure(audio={"encoder": "imported:test"})
    home, recipe = Home(cli.home), {"encoder_version": "imported:test", "dimensions": 256}
    rows = ({"track_id": f"t{at}", "embedding": each, **recipe} for at, each in enumerate(VECTORS))
    home.store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(rows))
    return home


def tracks(numbers, **fields):
    return [Track(f"t{number}", **fields) for number in numbers]


@pytest.mark.parametrize("has_index", [True, False])
def test_batches_have_every_playlist_as_it_was_with_its_tracks_in_order(home, has_index, monkeypatch):
    if not has_index:  # as in a home that cannot be written
        monkeypatch.setattr(Index, "current", lambda *_: None)
    then = tracks([2, 9, 0, 2], values=(("tempo", 90),), tags=("old",))
    later = tracks([0, 2], values=(("tempo", 120),), tags=("new",))
    add(
        home.store,
        [
            playlist("a", then, None, observed_at=EARLY, followers=5),
            playlist("a", later, observed_at=LATE, followers=50),
            playlist("b", tracks([1]), observed_at=EARLY),
            playlist("empty", [], observed_at=EARLY),
            playlist("young", tracks([3]), observed_at=LATE),
        ],
    )
    store = FeatureStore(home.path)
    past, present = store.playlist_batches(as_of="2026-03-01", batch_size=2), store.playlist_batches()
    at_the_call = store.track_features(["t0", "t2"]).to_pylist()
    add(home.store, [playlist("after the call", observed_at=EARLY)])

    batches = [batch.to_pylist() for batch in past]
    assert [[row["playlist_id"] for row in batch] for batch in batches] == [["a", "b"], ["empty"]]
    (a, b), [empty] = batches
    assert [track["track_id"] for track in a["tracks"]] == a["track_ids"] == ["t2", "t9", "t0", "t2"]
    assert [track["embedding"] and np.argmax(track["embedding"]) for track in a["tracks"]] == [2, None, 0, 2]
    assert [(track["tags"], dict(track["values"])) for track in a["tracks"]] == [(["old"], {"tempo": 90})] * 4
    assert (a["followers"], b["followers"], len(b["tracks"]), empty["tracks"]) == (5, None, 1, [])

    [(a, *others)] = (batch.to_pylist() for batch in present)
    assert a["tracks"] == at_the_call
    assert (a["followers"], dict(a["tracks"][0]["values"]), len(others)) == (50, {"tempo": 120}, 3)


def test_a_mistake_is_refused_at_the_call_and_an_empty_home_has_no_batches(home):
    store = FeatureStore(home.path)
    assert not list(store.playlist_batches())
    for name, wrong in (("batch_size", 0), ("as_of", "March"), ("as_of", [EARLY])):
        with pytest.raises(LinernotesError, match=name):
            store.playlist_batches(**{name: wrong})


def test_the_manuals_model_learns_the_order_of_its_time(home, monkeypatch):
    forwards = [*range(6), 0, 9]
    for when, order in ((EARLY, forwards), (LATE, forwards[::-1])):
        add(home.store, [playlist(f"p{n}", tracks(order), observed_at=when) for n in range(20)])
    [code] = (text for _, text in blocks("docs/feature-store.md") if "playlist_batches" in text)
    monkeypatch.chdir(home.path.parent)
    torch.manual_seed(0)
    exec(code, names := {})
    vectors = torch.tensor(VECTORS).float()
    assert (names["model"](vectors) @ vectors.T).argmax(1).tolist() == [1, 2, 3, 4, 5, 0]
    assert len(code.splitlines()) <= 20
