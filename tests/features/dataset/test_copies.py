from itertools import combinations

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from linernotes.features.dataset.copies import group_copies
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.leaks import ONE_SPLIT
from linernotes.features.dataset.splits import split_of
from linernotes.features.dataset.stored import update_dataset
from linernotes.models.comparison.folds import deal_folds
from linernotes.pipelines.sources.records import Track
from linernotes.settings.dataset import DatasetOptions
from linernotes.warehouse.checks import offenders
from linernotes.warehouse.tables import DATASET, TRACK_ALIASES
from tests.samples import add, apart, playlist, query

UNFILTERED = DatasetOptions(lower_percentile=0, upper_percentile=100)
TRAIN, TEST = (
    [key for key in map(str, range(60)) if split_of(key, 0, 0.2, 0.2) == split] for split in ("train", "test")
)


def songs(name, numbers=range(10)):
    return [Track(f"{name}{number}") for number in numbers]


def splits(store):
    update_dataset(store, UNFILTERED)
    assert not offenders(store, ONE_SPLIT, DATASET)
    return dict(query(store, "SELECT playlist_id, coalesce(split, dropped_reason) FROM dataset"))


@given(
    st.lists(
        st.builds(
            lambda start, size, flipped: set(range(start, start + size)) ^ flipped,
            st.integers(0, 12),
            st.integers(1, 70),
            st.sets(st.integers(0, 70), max_size=8),
        ),
        max_size=10,
    )
)
def test_groups_are_those_that_comparing_every_pair_gives(sets):
    lowest = list(range(len(sets)))
    for (i, a), (j, b) in combinations(enumerate(sets), 2):
        if 5 * len(a & b) > 3 * len(a | b):
            lowest = [min(lowest[i], lowest[j]) if at in (lowest[i], lowest[j]) else at for at in lowest]
    found = group_copies(sorted(enumerate(map(sorted, sets)), key=lambda pair: len(pair[1])))
    assert [found.get(at, at) for at in range(len(sets))] == lowest


def test_copies_under_any_ids_follow_their_original_and_the_check_finds_one_that_does_not(store):
    def released(edition):
        return [Track(f"{edition}{n}", f"Song {n}", ("Unit",)) for n in range(10)]

    def coded(edition):
        return [Track(f"{edition}{n}", isrc=f"FRX00000000{n}") for n in range(10)]

    pairs = [
        (songs("a"), songs("a")[::-1]),
        (songs("b", range(50)), songs("b", range(12, 62))),
        (released("c"), released("d")),
        (coded("e"), coded("f")),
        (songs("g"), songs("h")),
        (songs("i", range(50)), songs("i", range(13, 63))),  # 37 of 63 are too few
    ]
    add(store, [playlist(TEST[n], first) for n, (first, _) in enumerate(pairs)])
    add(store, [playlist(TRAIN[n], later) for n, (_, later) in enumerate(pairs)])
    matches = ({"track_id": f"h{n}", "same_as": f"g{n}", "method": "manual"} for n in range(10))
    store.append(TRACK_ALIASES, TRACK_ALIASES.rows(matches))
    assert splits(store) == dict.fromkeys(TEST[:6] + TRAIN[:5], "test") | {TRAIN[5]: "train"}

    rows = store.connect().sql("FROM dataset").to_arrow_table()
    by_id = pa.array(split_of(key, 0, 0.2, 0.2) for key in rows["playlist_id"].to_pylist())
    store.replace(DATASET, rows.drop_columns("split").append_column("split", by_id))
    found = {frozenset([row["playlist_id"], row["copy"]]) for row in offenders(store, ONE_SPLIT, DATASET)}
    assert found == set(map(frozenset, zip(TEST[:5], TRAIN[:5], strict=True)))


def test_what_has_trained_never_comes_to_test_and_a_given_split_is_never_changed(store):
    add(store, [playlist(TEST[0], songs("a"))])
    add(store, [playlist(TRAIN[0], songs("b")), playlist(TRAIN[1], songs("c"))])
    assert splits(store) == {TEST[0]: "test", TRAIN[0]: "train", TRAIN[1]: "train"}

    add(store, [playlist(TEST[0], songs("b")), playlist(TEST[1], songs("c"))])
    assert offenders(store, ONE_SPLIT, DATASET)  # the playlists have changed, though `dataset` has not
    add(store, [playlist("far", songs("c"))], source="spotify")
    add(store, [playlist(f"given {name}", songs("d"), fixed_split=name) for name in ("train", "test")])
    add(store, [playlist("given", songs("e"), fixed_split="test"), playlist(TRAIN[2], songs("e"))])
    assert splits(store) == (
        dict.fromkeys([*TEST[:2], *TRAIN[:2], "given train"], "train")
        | dict.fromkeys(["far", "given test"], "duplicate")
        | dict.fromkeys(["given", TRAIN[2]], "test")
    )


def test_copies_share_every_fold(store):
    originals = [apart(str(n), train_only=n == 0) for n in range(30)]
    add(store, originals)
    add(store, [playlist(f"{n} again", each.tracks) for n, each in enumerate(originals)])
    add(store, [playlist("1 far", originals[1].tracks)], source="spotify")
    with store.connect(update_dataset(store, UNFILTERED)) as db:
        folds = deal_folds(db, EncoderVersions("audio", "tags"), 0, 5)
    for fold in folds:
        sides = [
            {member.playlist_id.split()[0] for member in side}
            for side in (fold.train, fold.validation, fold.test)
        ]
        assert not any(a & b for a, b in combinations(sides, 2)) and "0" in sides[0]
    assert sum(len(fold.test) for fold in folds) == 59
