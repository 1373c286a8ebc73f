"""Nothing that lasts is built from a damaged file, even one that still reads."""

from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linernotes import FeatureStore, LinernotesError
from linernotes.features.dataset.training_set import pin_training_set
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.checksums import Checksums
from tests.samples import add, apart, playlist


@pytest.fixture
def home(configured):
    home = configured(audio={"encoder": "imported:none"})
    add(home.store, [playlist("p", [Track("t", "Right", ("Unit",), tags=("jazz",))])])
    return home


@contextmanager
def damaged(file, column):
    """The file reads as other values in the block, which must be refused. Then it is restored."""
    content, rows = file.read_bytes(), pq.read_table(file)
    wrong = pa.repeat("Wrong", rows.num_rows)
    pq.write_table(rows.set_column(rows.column_names.index(column), column, wrong), file)
    with pytest.raises(LinernotesError, match=f"{file.name} is missing or damaged"):
        yield
    file.write_bytes(content)


@pytest.mark.parametrize(
    "read",
    [
        lambda features: features.track_features(["t"]),
        lambda features: features.playlist_features(["p"]),
        lambda features: features.playlist_features(["p"], as_of="2999-01-01"),
        lambda features: features.search_playlists("jazz"),
        lambda features: features.training_set(),
    ],
    ids=["tracks", "playlists", "as_of", "search", "training_set"],
)
def test_a_read_refuses_a_damaged_file_and_is_right_once_it_is_restored(home, read):
    features = FeatureStore(home.path)
    with damaged(next(home.path.glob("tables/tracks/*.parquet")), "title"):
        read(features)
    assert features.track_features(["t"])["title"].to_pylist() == ["Right"]


def test_a_small_change_hashes_only_new_or_touched_files(home, monkeypatch):
    features, [old] = FeatureStore(home.path), home.path.glob("tables/tracks/*.parquet")
    features.track_features(["t"])
    add(home.store, [apart("q")])
    hashed, of_file = [], Checksums.of_file
    monkeypatch.setattr(Checksums, "of_file", lambda self, name: hashed.append(name) or of_file(self, name))
    features.similar_tracks("t")  # which needs the whole index, as a read of one old track does not
    assert old.name not in hashed and any(name.startswith("part-") for name in hashed)
    add(home.store, [apart("r")])
    with damaged(old, "title"):
        features.similar_tracks("t")


def test_a_training_set_is_neither_recorded_nor_read_from_a_damaged_file(home):
    add(home.store, [apart(f"p{number}", description=f"Songs of kind {number}") for number in range(30)])
    arguments = home.store, home.encoders, home.settings.dataset
    tags = next(home.path.glob("tables/tags/*.parquet"))
    with damaged(next(home.path.glob("tables/playlist_snapshots/*.parquet")), "title"):
        pin_training_set(*arguments)
    assert "dataset" not in home.store.layout.versions()
    with damaged(tags, "tag"):
        pin_training_set(*arguments)
    pinned = pin_training_set(*arguments)
    with damaged(tags, "tag"):
        pinned.examples(home.store, ())
    assert len(pinned.examples(home.store, ())[0]) == pinned.n_train
