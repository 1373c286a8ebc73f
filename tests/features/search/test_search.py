import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linernotes import LinernotesError
from linernotes.features.search import entries
from linernotes.features.search.searcher import Searcher
from linernotes.pipelines.sources.records import Playlist, Tag, Track
from linernotes.warehouse.store import Store
from tests.samples import add, playlist


def tagged(name, *tags, artist="Unit", **values):
    tracks = [
        Track(f"{name}{at}", f"Take {at}", (artist,), tags=tags, values=tuple(values.items()))
        for at in range(6)
    ]
    return playlist(name, tracks, title=None, description=None)


PLAYLISTS = [
    tagged("a", "thrash metal", energy=0.9),
    tagged("b", "jazz", energy=0.9),
    tagged("c", "jazz", energy=0.2),
    tagged("d", "classical", artist="Amber Kite"),
    replace(tagged("e", "pop"), title="Zebra crossing", description="For the walk to school."),
]


@pytest.fixture(scope="module")
def _indexed(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("indexed"))
    add(store, PLAYLISTS)
    Searcher(store).search("jazz")
    return store.layout.root


@pytest.fixture
def store(_indexed, tmp_path):
    return Store(shutil.copytree(_indexed, tmp_path / "home"))


@pytest.fixture
def profiled(monkeypatch):
    """The ids of the playlists that are read."""
    ids, compute = [], entries.compute_profiles

    def noting(*arguments):
        profiles = compute(*arguments)
        ids.extend(key for _, key in profiles)
        return profiles

    monkeypatch.setattr(entries, "compute_profiles", noting)
    return ids


def found(searcher, text, k=1):
    return searcher.search(text, k)["playlist_id"].to_pylist()


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("rainy sunday jazz", "c"),
        ("jazz for the gym", "b"),
        ("Mozart and Beethoven", "d"),
        ("Metallica", "a"),
        ("amber kite", "d"),
        ("zebra", "e"),
    ],
)
def test_a_playlist_is_found_by_meaning_or_by_its_caption(store, text, best):
    assert found(Searcher(store), text) == [best]


def test_the_command_lists_the_best_first(store, cli):
    rows = cli.json("search", "walk to school", "-k", 3)
    assert [list(row) for row in rows] == [["source", "playlist_id", "title", "similarity"]] * 3
    assert rows[0]["title"] == "Zebra crossing"
    assert 1 >= rows[0]["similarity"] > rows[1]["similarity"] >= rows[2]["similarity"]


def test_it_follows_imports_and_reads_only_what_changed(store, profiled):
    searcher = Searcher(store)
    assert found(searcher, "reggae", 9) and not profiled
    add(store, [tagged("f", artist="Copper Owl"), replace(PLAYLISTS[4], title="Giraffe")])
    assert searcher.search("giraffe", 1)["title"].to_pylist() == ["Giraffe"]
    assert sorted(profiled) == ["e", "f"]
    before = searcher.search("reggae", 1)["similarity"][0].as_py()
    add(store, tags=[Tag("track", f"f{at}", "reggae") for at in range(6)])
    [best] = searcher.search("reggae", 1).to_pylist()
    assert best["playlist_id"] == "f" and best["similarity"] > before + 0.2
    add(store, [Playlist("f", (), gone=True)])
    assert (
        sorted(found(searcher, "reggae", 9)) == sorted(found(Searcher(store), "reggae", 9)) == list("abcde")
    )
    assert sorted(profiled) == ["e", "f", "f"]


def test_an_index_of_other_tables_at_the_same_versions_is_not_believed(store):
    shutil.rmtree(store.layout.tables)
    store = Store(store.layout.root)
    add(store, [tagged("z", "jazz", energy=0.5)])
    assert found(Searcher(store), "jazz", 9) == ["z"]


@pytest.mark.parametrize("harm", ["deleted", "cut short", "overwritten", "unwritable"])
def test_the_answer_does_not_depend_on_the_index(store, harm):
    expected, folder = found(Searcher(store), "calm jazz", 5), store.layout.root / "indexes"
    file = folder / "search" / "playlists.parquet"
    content = file.read_bytes()
    half = len(content) // 2
    if harm in ("deleted", "unwritable"):
        shutil.rmtree(folder)
    if harm == "unwritable":
        folder.touch()  # permissions would not stop root
    elif harm != "deleted":
        file.write_bytes(content[:half] + (b"\x7f" * 64 + content[half + 64 :]) * (harm == "overwritten"))
    assert found(Searcher(store), "calm jazz", 5) == expected


def test_an_empty_home_has_no_results(tmp_path):
    assert Searcher(Store(tmp_path)).search("jazz").num_rows == 0


@pytest.mark.parametrize(("text", "cause"), [(" ", "no text"), ("x" * 1001, "longer")])
def test_a_bad_request_names_its_cause(store, text, cause):
    with pytest.raises(LinernotesError, match=cause):
        Searcher(store).search(text)


def test_importing_it_loads_neither_torch_nor_dagster():
    script = "import sys, linernotes.features.search.searcher; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "dagster"} & set(loaded.split())


def test_the_users_files_beside_the_index_stay(store):
    folder = store.layout.root / "indexes" / "search"
    pq.write_table(pa.table({"mine": [1]}), folder / "playlists.parquet")
    (folder / ".notes.partial").touch()
    os.utime(folder / ".notes.partial", (0, 0))
    assert Searcher(store).search("thrash metal", 1)["playlist_id"].to_pylist() == ["a"]
    assert pq.read_table(folder / "playlists.parquet").column_names == ["mine"]
    (folder / "playlists.parquet").unlink()
    Searcher(store).search("jazz")
    assert sorted(file.name for file in folder.iterdir()) == [".notes.partial", "playlists.parquet"]
