from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linernotes.features.dataset.selection import build_dataset
from linernotes.features.dataset.splits import split_of
from linernotes.features.online.narrowing import lay_over
from linernotes.pipelines.ingest.barrier import Barrier
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.sources.records import Track
from linernotes.settings.dataset import DatasetOptions
from linernotes.warehouse.store import Store
from tests.samples import NAMES, add, apart, playlist


def dataset(store, **options):
    rows = build_dataset(store.connect(), DatasetOptions(**options)).to_pylist()
    return {(row["source"], row["playlist_id"]): row for row in rows}


def test_the_filter_agrees_with_numpy_and_gives_a_reason_for_each_drop(store):
    random = np.random.default_rng(0)
    tracks, words = random.integers(1, 80, 100), random.integers(1, 40, 100)
    add(store, [playlist(str(n), int(tracks[n]), "word " * words[n]) for n in range(100)])
    # Neither undescribed playlists nor another source may move the cut-offs.
    add(store, [playlist(f"bare{n}", 200, None) for n in range(30)])
    add(store, [playlist(f"long{n}", 150, "word " * 90) for n in range(30)], source="other")
    rows = dataset(store)

    fewest, most = np.percentile(tracks, [5, 95])
    expected = np.select(
        [tracks < fewest, tracks > most, words > np.percentile(words, 95)],
        ["too_few_tracks", "too_many_tracks", "caption_too_long"],
        "",
    )
    assert len(set(expected)) == 4
    assert [rows["files", str(n)]["dropped_reason"] or "" for n in range(100)] == list(expected)
    assert rows["files", "bare0"]["dropped_reason"] == "no_description"
    assert all((row["split"] is None) == (row["dropped_reason"] is not None) for row in rows.values())


def test_splits_have_the_papers_shares_and_follow_the_seed():
    splits = [split_of(str(n), 0, 0.2, 0.2) for n in range(10_000)]
    shares = {name: count / 10_000 for name, count in Counter(splits).items()}
    assert shares == pytest.approx({"train": 0.6, "validation": 0.2, "test": 0.2}, abs=0.015)
    assert splits != [split_of(str(n), 1, 0.2, 0.2) for n in range(10_000)]


def test_new_playlists_move_no_old_one_to_another_split(store):
    add(store, [apart(str(n)) for n in range(30)])
    before = dataset(store)
    add(store, [apart(f"new{n}") for n in range(30)])
    after = dataset(store)
    assert all(after[key]["split"] == row["split"] for key, row in before.items())


def test_train_only_playlists_never_test_and_test_only_sources_never_train(store):
    add(store, [apart(str(n), train_only=True) for n in range(20)])
    add(store, [apart(str(n), description="Edited") for n in range(20)])
    add(store, [apart(str(n)) for n in range(19, 40)], source="Spotify")
    found = Counter(
        (r["source"], r["split"], r["test_set"], r["dropped_reason"]) for r in dataset(store).values()
    )
    assert found == {
        ("files", "train", None, None): 20,
        ("Spotify", "test", "external", None): 20,
        ("Spotify", None, None, "duplicate"): 1,
    }


def test_artist_shares_count_main_artists_and_rank_the_mask(store):
    credits = [("Zed", "Eve"), ("Eve",), ("zed",), ("Abe",), ()]
    tracks = [Track(id=str(n), artists=artists) for n, artists in enumerate(credits)]
    add(store, [playlist("p", tracks, "Every hit by Eve and ZED."), playlist("bare", tracks[-1:])])
    rows = dataset(store)
    assert rows["files", "p"]["ranked_artists"] == ["Zed", "Abe", "Eve"]
    assert rows["files", "p"]["artist_shares"] == pytest.approx([0.4, 0.2, 0.2] + [0] * 7)
    assert (
        rows["files", "p"]["masked_caption"] == "<title> Mix <description> Every hit by artist3 and artist1."
    )
    assert rows["files", "bare"]["artist_shares"] is None


def test_held_out_editors_test_apart_and_never_train(store, warnings):
    add(store, [apart(str(n), owner=str(n % 3), train_only=n == 0) for n in range(60)])
    add(store, [apart("3", owner="1")], source="copy")
    rows = dataset(store, held_out_editors=[0, "nobody"])
    held_out = {key for key, row in rows.items() if row["test_set"] == "unseen_editors"}
    assert held_out == {("files", str(n)) for n in range(3, 60, 3)} | {("copy", "3")}
    assert rows["files", "0"]["dropped_reason"] == "held_out_editor"
    usual = dataset(store)
    assert all(rows["files", str(n)] == usual["files", str(n)] for n in range(60) if n % 3)
    assert "'nobody', who owns no playlist" in warnings.text


def test_a_share_of_editors_is_held_out_whole(store):
    add(store, [apart(str(n), owner=f"editor {n % 100}") for n in range(300)])
    rows = dataset(store, held_out_editor_share=0.3).values()
    held_out = Counter(int(row["playlist_id"]) % 100 for row in rows if row["test_set"] == "unseen_editors")
    assert set(held_out.values()) == {3} and 20 < len(held_out) < 40


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 6), st.sampled_from(NAMES)), min_size=1, max_size=25
    ),
    st.sampled_from([(5, 95), (0, 100), (25, 50), (50, 50)]),
)
def test_any_catalogue_is_filtered_as_numpy_would(tmp_path_factory, shapes, percentiles):
    store, staged = Store(tmp_path_factory.mktemp("home")), Staged()
    for number, (length, words, name) in enumerate(shapes):
        tracks = [Track(f"{name}{at}", artists=(name,)) for at in range(length)]
        staged.add_playlist("files", playlist(f"{number:02}", tracks, "word " * words, title=None))
    options = DatasetOptions(lower_percentile=percentiles[0], upper_percentile=percentiles[1])
    db = store.snapshot().connect()
    for table, new in list(staged.news(db, Barrier())):
        if new.num_rows:
            lay_over(db, table, new)
    rows = build_dataset(db, options).to_pylist()

    described = [shape[:2] for shape in shapes if shape[1]] or [(0, 0)]
    (fewest, _), (most, longest) = np.percentile(described, percentiles, axis=0)
    for row, (length, words, name) in zip(rows, shapes, strict=True):
        faults = {
            "no_description": not words,
            "too_few_tracks": length < max(fewest, 1),
            "too_many_tracks": length > most,
            "caption_too_long": words > longest,
        }
        assert row["dropped_reason"] == next(filter(faults.get, faults), None)
        assert (row["split"] is None, row["ranked_artists"] or []) == (any(faults.values()), [name][:length])
