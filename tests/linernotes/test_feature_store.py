from datetime import UTC, date, datetime, timedelta, timezone

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils.data import DataLoader

from linernotes import FeatureStore, LinernotesError, training_data
from linernotes.features.tags.words import tag_words
from linernotes.home import Home
from linernotes.pipelines.sources.records import Playlist, Tag, Track
from linernotes.warehouse.tables import TAG_EMBEDDINGS
from tests.cli import Cli
from tests.samples import add, playlist, query_published, write_catalogue

DAY = st.integers(1, 6)
TRACK = st.sampled_from("abc")
WORDS = ("rock", "jazz", "soul")
SNAPSHOT = st.tuples(
    st.sampled_from("pq"), DAY, st.none() | st.tuples(st.sampled_from("XY"), st.lists(TRACK, max_size=3))
)
TAG = st.tuples(TRACK, st.sampled_from(WORDS), st.none() | DAY)


def day(number):
    return number and datetime(2021, 3, number, tzinfo=UTC)


def replay(arrivals, today):
    """The naive way: apply every fact up to the day, in order of date and then of arrival."""
    playlists, tags = {}, {track: set() for track in "abc"}
    for name, when, content in sorted(
        (fact for snapshots, _ in arrivals for fact in snapshots), key=lambda fact: fact[1]
    ):
        if when <= today:
            playlists[name] = content
    for track, word, when in (fact for _, facts in arrivals for fact in facts):
        if (when or 0) <= today:
            tags[track].add(word)
    return [
        (name, content[0], content[1], sorted({word for track in content[1] for word in tags[track]}))
        for name, content in sorted(playlists.items())
        if content
    ]


@settings(max_examples=6)
@given(
    st.lists(
        st.tuples(st.lists(SNAPSHOT, min_size=2, max_size=5), st.lists(TAG, max_size=4)),
        min_size=2,
        max_size=3,
    ),
    st.sets(DAY, min_size=2, max_size=2),
)
def test_a_read_as_of_a_time_equals_a_naive_replay(tmp_path_factory, arrivals, days):
    """Snapshots arrive in any order, correct each other and say that a playlist is gone."""
    cli = Cli(tmp_path_factory.mktemp("home"))
    cli.configure(tags={"encoder": "imported:test"})
    store = Home(cli.home).store
    recipe = {"encoder_version": "imported:test", "dimensions": 1, "embedding": [1]}
    store.append(TAG_EMBEDDINGS, TAG_EMBEDDINGS.rows({"word": word, **recipe} for word in WORDS))
    for snapshots, tags in arrivals:
        given_playlists = [
            playlist(name, [Track(key) for key in content[1]], content[0], observed_at=day(when))
            if content
            else Playlist(name, (), gone=True, observed_at=day(when))
            for name, when, content in snapshots
        ]
        add(
            store,
            given_playlists,
            [Tag("track", track, word, observed_at=day(when)) for track, word, when in tags],
        )
    for today in days:
        expected = replay(arrivals, today)
        found = FeatureStore(cli.home).playlist_features(["p", "q"], as_of=day(today))
        rows = found.select(["playlist_id", "description", "track_ids", "tag_words"]).to_pylist()
        assert [tuple(row.values()) for row in rows] == expected
        batches = FeatureStore(cli.home).playlist_batches(as_of=day(today), batch_size=1)
        assert expected == [
            (
                row["playlist_id"],
                row["description"],
                [track["track_id"] for track in row["tracks"]],
                sorted({tag for track in row["tracks"] for tag in track["tags"] or ()}),
            )
            for batch in batches
            for row in batch.to_pylist()
        ]
        macro = "SELECT playlist_id, description, track_ids FROM playlists_as_of(?) ORDER BY 1"
        assert query_published(store, macro, f"2021-03-0{today}") == [row[:3] for row in expected]


def test_opening_creates_no_home(tmp_path):
    with pytest.raises(LinernotesError, match="not a Linernotes home"):
        FeatureStore(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_times_are_utc_unless_they_have_a_zone(cli):
    add(Home(cli.home).store, [playlist("p", observed_at=day(2))])
    store, east = FeatureStore(cli.home), timezone(timedelta(hours=2))
    times = [
        date(2021, 3, 2),
        "2021-03-02",
        datetime(2021, 3, 1, 23, 59),
        datetime(2021, 3, 2, 1, tzinfo=east),
    ]
    assert [store.playlist_features(["p"], as_of=time).num_rows for time in times] == [1, 1, 0, 0]
    with pytest.raises(LinernotesError, match="2021-03-25"):
        store.playlist_features(["p"], as_of="01/02/2021")


def test_track_features_come_in_order_with_nulls_for_what_is_missing(trained):
    rows = FeatureStore(trained.home).track_features(["rock-1", "x' OR 1 --", "jazz-0", "rock-1"]).to_pylist()
    assert [row["audio_status"] for row in rows] == ["ok", "unknown_track", "ok", "ok"]
    assert [row["embedding"] and len(row["embedding"]) for row in rows] == [256, None, 256, 256]
    assert (rows[0] == rows[3], "jazz" in rows[2]["tags"], len(rows[2]["tag_probabilities"])) == (
        True,
        True,
        50,
    )


def test_a_playlists_vectors_are_its_tracks(trained):
    store = FeatureStore(trained.home, audio_encoder="msd-vgg")
    [row] = store.playlist_features(["p1", "absent"], source="files").to_pylist()
    assert row["audio"] == store.track_features(row["audio_track_ids"])["embedding"].to_pylist()
    assert (row["tag_words"], len(row["tags"][0])) == (tag_words("jazz"), 384)
    assert store.playlist_features([]).num_rows == 0
    with pytest.raises(LinernotesError, match="has msd-vgg@"):
        FeatureStore(trained.home, audio_encoder="vggish")


def test_a_training_set_as_of_a_time_has_only_that_times_playlists(cli):
    store = Home(cli.home).store
    add(
        store,
        [
            playlist(str(n), description=f"Day {when}", observed_at=day(when))
            for when in (1, 3)
            for n in range(10 * when)
        ],
    )
    then, now = (FeatureStore(cli.home).training_set(as_of=time) for time in (day(2), None))
    assert (then.count(), now.count()) == (10, 30)
    assert set(then.to_arrow()["caption"].to_pylist()) == {"<title> Mix <description> Day 1"}


def test_batches_hold_every_row_once_and_fetch_only_a_few_at_a_time(trained, monkeypatch):
    data = FeatureStore(trained.home).training_set()
    whole = data.to_arrow("train").to_pylist()
    fetched, with_vectors = [], training_data.with_vectors
    monkeypatch.setattr(training_data, "_PLAYLISTS_PER_FETCH", 4)
    monkeypatch.setattr(
        training_data,
        "with_vectors",
        lambda db, rows, *rest: fetched.append(len(rows)) or with_vectors(db, rows, *rest),
    )
    batches = data.batches("train", 2, seed=1)
    first = next(batches)
    assert fetched == [4]
    shuffled = [row for batch in (first, *batches) for row in batch.to_pylist()]
    assert shuffled != whole == sorted(shuffled, key=lambda row: row["playlist_id"])


@pytest.mark.parametrize("workers", [0, 2])
def test_the_torch_dataset_pads_masks_and_shares_batches_among_workers(trained, workers):
    add(
        Home(trained.home).store,
        [playlist(f"bare{n}", [Track("rock-0"), Track("x"), Track("y")]) for n in range(9)],
    )
    data = FeatureStore(trained.home).training_set()
    expected = {row["playlist_id"]: row["audio"] for row in data.to_arrow("train").to_pylist()}
    found = []
    for batch in DataLoader(
        data.torch_dataset("train", 4, seed=0), batch_size=None, num_workers=workers, timeout=60 * workers
    ):
        assert batch["artist_shares"].shape[1:] == (10,)
        for name, audio, mask in zip(batch["playlist_id"], batch["audio"], batch["audio_mask"], strict=True):
            torch.testing.assert_close(audio[mask], torch.tensor(expected[name]))
            assert not audio[~mask].any()
            found.append(name)
    assert sorted(found) == sorted(expected)


@pytest.mark.slow
def test_a_runs_training_set_is_the_same_after_refreshes_compaction_and_vacuum(trained, tmp_path):
    [run] = trained.json("sql", "FROM training_runs")
    assert all(run[name] for name in ("table_versions", "audio_encoder", "tag_encoder", "code_version"))
    assert '"upper_percentile"' in run["settings"]
    before = FeatureStore(trained.home).training_set_of(run["run_id"]).to_arrow()
    assert before.equals(FeatureStore(trained.home).training_set().to_arrow())

    store = Home(trained.home).store
    for number in range(3):
        renamed = Track("rock-0", artists=(f"Renamed {number}",), tags=(f"new{number}",))
        add(
            store,
            [
                playlist(f"p{n}", [renamed, Track("jazz-0"), Track("jazz-1")], f"Edit {number}")
                for n in range(15)
            ],
        )
        trained("run", "dataset")
    trained("import", write_catalogue(tmp_path / "more", count=40))
    trained("run", "audio_embeddings", "tag_embeddings")
    assert sum(row["files_deleted"] for row in trained.json("maintain", "--keep-days", 0)) > 5
    assert not before.equals(FeatureStore(trained.home).training_set().to_arrow())
    assert before.equals(FeatureStore(trained.home).training_set_of(run["run_id"]).to_arrow())
