"""Steps that redo only what has changed give what a run from scratch gives."""

import shutil
from random import Random

import numpy as np
import pytest

from linernotes.features.dataset.leaks import ONE_SPLIT
from linernotes.features.dataset.training_set import pin_training_set
from linernotes.features.profiles.stored import update_profiles
from linernotes.features.tags.embedding import embed_new_words
from linernotes.features.vectors.rows import vector_row
from linernotes.home import Home
from linernotes.models.runs import caption_issues
from linernotes.models.runs.caption_issues import find_caption_issues
from linernotes.models.runs.predicting import predict_test_set
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.sources.records import Playlist, Tag, Track
from linernotes.warehouse import tables
from linernotes.warehouse.checks import FINITE_VECTORS, UNIQUE_KEYS, offenders
from linernotes.warehouse.erasing import remove_rows
from tests.samples import GENRES, add, playlist, query

DERIVED = ("playlist_profiles", "caption_issues", "predictions", "tag_embeddings", "training_sets")
ARTISTS = [f"{name} Quorble" for name in ("Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")]


class Letters:
    name, version, dimensions = "letters", "letters@1", 2

    def embed(self, words):
        return {word: np.array([len(word), ord(word[0])], np.float32) for word in words}


def run(home):
    """The steps, through their plain functions. Returns what they leave, without its times."""
    store = home.store
    with store.connect() as db:
        store.append(tables.TAG_EMBEDDINGS, embed_new_words(db, Letters(), False))
    update_profiles(store)
    find_caption_issues(store)
    left = {"training set": pin_training_set(store, home.encoders, home.settings.dataset).id}
    predict_test_set(Writer.of(home), None)
    left["leaks"] = offenders(store, ONE_SPLIT, tables.DATASET) or []
    left["words"] = query(
        store,
        "SELECT word FROM tag_embeddings WHERE word IN (SELECT unnest(words) FROM track_tags) ORDER BY 1",
    )
    for view in ("dataset", *DERIVED[:3]):
        left[view] = query(store, f"SELECT * EXCLUDE (stored_at) FROM {view} ORDER BY ALL")
    return left


def from_scratch(home, folder):
    """`dataset` is copied, since its splits are an input: what has trained never comes to test."""
    shutil.copytree(home.path, folder, ignore=shutil.ignore_patterns("locks", "*.duckdb", *DERIVED))
    return Home(folder)


def some_playlist(random, number, artists):
    genre = random.choice(GENRES)
    tracks = [
        Track(f"{genre}{n}", f"Take {n}", (random.choice(artists),), tags=(genre,))
        for n in random.sample(range(40), 6)
    ]
    said = f"The best {random.choice([genre, genre, *GENRES])}, with {random.choice(ARTISTS)}."
    return playlist(f"p{number}", tracks, said)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_incremental_runs_equal_a_run_from_scratch(cli, tmp_path, seed):
    cli.configure(dataset={"lower_percentile": 0, "upper_percentile": 100})
    random, home = Random(seed), Home(cli.home)
    store, first = home.store, [some_playlist(random, number, ARTISTS[:3]) for number in range(20)]
    add(store, first)

    def track():
        return random.choice(random.choice(first).tracks).id

    changes = [
        lambda: add(store, [some_playlist(random, random.randrange(20), ARTISTS[:3])]),
        lambda: add(store, [playlist("new", [Track(name, artists=(name,)) for name in ARTISTS[3:6]])]),
        lambda: add(store, [playlist("copy", random.choice(first).tracks)]),
        lambda: add(store, [Playlist(random.choice(first).id, (), gone=True)]),
        lambda: add(store, tags=[Tag("track", track(), word) for word in ("polka", "1980s", "sad")]),
        lambda: remove_rows(store, tables.TAGS, "subject", [track() for _ in range(20)]),
    ]
    random.shuffle(changes)
    before = run(home)
    for turn in range(3):
        for change in changes[2 * turn : 2 * turn + 2]:
            change()
        fresh = from_scratch(home, tmp_path / f"scratch{turn}")
        now = run(home)
        assert before != now == run(fresh)
        before = now
    assert all(rows for name, rows in before.items() if name != "leaks")


def test_a_sound_caption_is_read_again_only_when_its_verdict_could_change(store, monkeypatch):
    read, issues_of = [], caption_issues.issues_of
    monkeypatch.setattr(
        caption_issues, "issues_of", lambda *given: read.append(given[1]) or issues_of(*given)
    )
    add(store, [playlist("named", description="Songs with Ana Quorble."), playlist("other")])
    update_profiles(store)
    assert (find_caption_issues(store), len(read)) == (0, 2)
    add(store, [playlist("hers", [Track("a", artists=("Ana Quorble",))], None)])
    assert (find_caption_issues(store), len(read)) == (1, 3)


def test_checks_hold_new_rows_against_those_that_have_passed(store):
    table = tables.AUDIO_EMBEDDINGS

    def named(rule, **vectors):
        rows = (vector_row(Letters(), np.array(v, np.float32), track_id=key) for key, v in vectors.items())
        store.append(table, table.rows(rows))
        return [row["track_id"] for row in offenders(store, rule, table)]

    assert named(FINITE_VECTORS, a=[1, 2]) == named(UNIQUE_KEYS) == []
    assert named(UNIQUE_KEYS, a=[1, 2], b=[0, 0]) == ["a"]
    assert named(FINITE_VECTORS, c=[1, 2]) == named(FINITE_VECTORS, d=[1, 2]) == ["b"]
    assert named(FINITE_VECTORS, **{key: [1, 2, 3] for key in "uvwxyz"}) == ["a", "a", "b", "c", "d"]
