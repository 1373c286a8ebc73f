import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import DeltaError

from linernotes.errors import LinernotesError
from linernotes.features.dataset.leaks import ONE_SPLIT
from linernotes.warehouse import checks
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, DATASET, SCORES
from linernotes.warehouse.views import VIEWS
from tests.samples import add, playlist, query


def vectors(encoder="a", dimensions=2, **embeddings):
    recipe = {"encoder": encoder, "encoder_version": encoder, "dimensions": dimensions}
    return AUDIO_EMBEDDINGS.rows(
        {"track_id": key, "embedding": value, **recipe} for key, value in embeddings.items()
    )


def score(run_id, value):
    return SCORES.rows(
        [{"run_id": run_id, "test_set": "internal", "part": "full", "metric": "cider", "value": value}]
    )


def stock_client(store):
    config = {"autoload_known_extensions": False, "autoinstall_known_extensions": False}
    return duckdb.connect(store.layout.database, read_only=True, config=config)


def test_tables_are_plain_delta_tables(store):
    store.append(AUDIO_EMBEDDINGS, vectors(x=[1, 2]))
    [row] = DeltaTable(store.layout.table("audio_embeddings")).to_pyarrow_dataset().to_table().to_pylist()
    assert (row["track_id"], row["embedding"]) == ("x", [1, 2])


def test_views_have_their_declared_columns_and_comments_even_when_empty(store):
    store.publish()
    with stock_client(store) as db:
        for view in VIEWS:
            found = db.execute(
                """SELECT column_name, data_type, comment FROM duckdb_columns()
                WHERE schema_name = 'main' AND table_name = ? ORDER BY column_index""",
                [view.name],
            ).fetchall()
            assert found == [(column.name, column.type, column.doc) for column in view.columns]
            assert len(db.execute(f"FROM {view.name}").fetchall()) == (
                50 if view.name == "audio_tag_names" else 0
            )


def test_vectors_are_fixed_arrays_until_lengths_differ(store):
    store.append(AUDIO_EMBEDDINGS, vectors(x=[1, 2]))
    assert query(store, "SELECT typeof(embedding) FROM audio_embeddings") == [("FLOAT[2]",)]
    store.append(AUDIO_EMBEDDINGS, vectors("b", 3, x=[1, 2, 3]))
    assert query(store, "SELECT len(embedding) FROM audio_embeddings ORDER BY 1") == [(2,), (3,)]


def test_concurrent_writers_store_each_key_once(store):
    def write(number):
        return Store(store.layout.root).append_new(
            AUDIO_EMBEDDINGS, vectors(shared=[1, 2], **{f"t{number}": [1, 2]})
        )

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write, range(4))) == 5
    assert query(store, "SELECT count(*), count(DISTINCT track_id) FROM audio_embeddings") == [(5, 5)]


def test_replace_touches_one_run_and_skips_what_is_unchanged(store):
    assert store.replace(SCORES, score("a'", 1), "a'")
    assert store.replace(SCORES, score("b", 2), "b")
    assert store.replace(SCORES, score("a'", 3), "a'")
    before = store.layout.versions()
    assert not store.replace(SCORES, score("b", 2), "b")
    assert store.layout.versions() == before
    assert query(store, "SELECT run_id, value FROM scores ORDER BY 1") == [("a'", 3), ("b", 2)]


def test_earlier_versions_stay_readable(store):
    store.replace(SCORES, score("a", 1))
    earlier = store.layout.versions()
    store.replace(SCORES, score("a", 2))
    assert store.connect(earlier).execute("SELECT value FROM scores").fetchall() == [(1,)]


@pytest.mark.parametrize("name", ["plain", "it's a home=1 *é #2"])
def test_a_moved_home_is_published_again(tmp_path, name):
    store = Store(tmp_path / "old")
    add(store, [playlist("p")])
    store.publish()
    moved = Store(shutil.move(tmp_path / "old", tmp_path / name))
    add(moved, [playlist("q")])
    moved.publish()
    with stock_client(moved) as db:
        assert db.execute("SELECT playlist_id FROM playlists ORDER BY 1").fetchall() == [("p",), ("q",)]


def test_publishing_leaves_an_open_reader_working(store):
    add(store, [playlist("p")])
    store.publish()
    with stock_client(store) as db:
        add(store, [playlist("q")])
        store.publish()
        assert db.execute("SELECT count(*) FROM playlists").fetchall() == [(1,)]
    with stock_client(store) as db:
        assert db.execute("SELECT count(*) FROM playlists").fetchall() == [(2,)]


def test_a_file_published_step_by_step_equals_one_published_at_once(store):
    def contents():
        with stock_client(store) as db:
            return [
                db.execute(f"{each} ORDER BY ALL").fetchall()
                for each in (
                    "SELECT schema_name, view_name, comment, sql FROM duckdb_views() WHERE NOT internal",
                    "SELECT schema_name, table_name, column_name, data_type, comment FROM duckdb_columns()",
                    "SELECT function_name, comment FROM duckdb_functions() WHERE NOT internal",
                    "SELECT playlist_id FROM playlists",
                )
            ]

    store.publish()
    store.append(AUDIO_EMBEDDINGS, vectors(x=[1, 2]))
    for name in "pq":
        store.publish()
        add(store, [playlist(name)])
    store.publish()
    stepwise = contents()
    store.publish(force=True)
    assert stepwise == contents()
    assert stepwise[-1] == [("p",), ("q",)]


def test_a_damaged_published_file_is_replaced_at_the_next_change(store):
    before = (database := store.publish()).stat()
    database.write_bytes(bytes(before.st_size))
    os.utime(database, ns=(before.st_atime_ns, before.st_mtime_ns))
    add(store, [playlist("p")])
    assert query(store, "SELECT playlist_id FROM playlists") == [("p",)]


def test_a_newer_format_is_refused(store):
    (store.layout.root / "format.json").write_text('{"format_version": 99}')
    with pytest.raises(LinernotesError, match=r"format 99.*upgrade"):
        Store(store.layout.root)


def test_checks_name_the_offending_rows(store):
    nan, inf = float("nan"), float("inf")
    store.append(
        AUDIO_EMBEDDINGS, vectors(ok=[1, 0], nan=[1, nan], inf=[inf, 1], long=[1, 2, 3], hole=[1, None])
    )
    store.append(AUDIO_EMBEDDINGS, vectors(ok=[1, 0], zero=[0, 0]))
    splits = [("a", "p", "train"), ("b", "p", "test"), ("a", "q", "test"), ("b", "q", None)]
    store.append(
        DATASET,
        DATASET.rows(dict(zip(("source", "playlist_id", "split"), row, strict=True)) for row in splits),
    )
    db = store.connect()
    assert checks.bad_vectors(db, AUDIO_EMBEDDINGS)["track_id"].to_pylist() == [
        "hole",
        "inf",
        "long",
        "nan",
        "zero",
    ]
    assert checks.duplicate_keys(db, AUDIO_EMBEDDINGS)["track_id"].to_pylist() == ["ok"]
    assert ONE_SPLIT.offenders(db, DATASET, None)["playlist_id"].to_pylist() == ["p"]


def test_a_path_that_delta_cannot_use_is_refused(tmp_path):
    with pytest.raises(LinernotesError, match="rename"):
        Store(tmp_path / "music [2021]")


def test_a_connection_keeps_its_snapshot_and_its_temporary_tables(store):
    first, second = store.connect(), store.connect()
    for number, db in enumerate([first, second]):
        db.execute(f"CREATE TEMP TABLE mine AS SELECT {number}")
    add(store, [playlist("p")])
    assert query(store, "SELECT count(*) FROM playlists") == [(1,)]
    assert first.execute("SELECT (FROM mine), count(*) FROM playlists").fetchall() == [(0, 0)]


def test_a_commit_that_lands_before_an_error_is_not_made_again(store, monkeypatch):
    def write_and_fail(*arguments, **options):
        write_deltalake(*arguments, **options)
        raise DeltaError("the checkpoint could not be written")

    monkeypatch.setattr("deltalake.write_deltalake", write_and_fail)
    assert store.append(AUDIO_EMBEDDINGS, vectors(x=[1, 2])) == 1
    assert query(store, "SELECT count(*) FROM stored.audio_embeddings") == [(1,)]


def test_a_gap_in_the_log_is_found_without_the_note_of_its_end(store):
    for name in "abc":
        store.append(AUDIO_EMBEDDINGS, vectors(**{name: [1, 2]}))
    (store.layout.table("audio_embeddings") / "_last_version").unlink()
    store.layout.commit_file("audio_embeddings", 1).unlink()
    with pytest.raises(duckdb.Error, match="is damaged"):
        query(store, "FROM audio_embeddings")


def test_a_second_encoder_repeats_no_audio_tag(store):
    row = {"track_id": "t", "dimensions": 1, "embedding": [1], "tag_probabilities": [0.5] * 50}
    store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(row | {"encoder_version": each} for each in "ab"))
    assert query(store, "SELECT count(*), count(DISTINCT tag) FROM track_tags") == [(3, 3)]
