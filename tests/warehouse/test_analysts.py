"""The macros, the cookbook and exports."""

import json
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import numpy as np
import pytest

from linernotes.features.profiles.stored import update_profiles
from linernotes.home import Home
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse import catalog
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, PLAYLIST_SNAPSHOTS, TAGS, TRACK_VALUES
from linernotes.warehouse.views import MACROS, VIEWS
from tests.samples import add, playlist, query, query_published

RECIPES = re.findall(
    r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/cookbook.md").read_text("utf-8"), re.S
)
STOCK_CLIENT = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True, config={"autoload_known_extensions": False})
print(json.dumps([db.execute(query).fetchall() for query in json.load(sys.stdin)], default=str))
"""


def stock_client(database, queries):
    command = [sys.executable, "-I", "-c", STOCK_CLIENT, database]
    return json.loads(
        subprocess.run(
            command, input=json.dumps(queries), stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


def test_a_stock_client_runs_the_cookbook_on_a_home_and_on_its_export(trained, tmp_path):
    old = [Track("jazz-0"), Track("rock-0"), Track("rock-1")]
    store = Home(trained.home).store
    add(store, [playlist("p0", old, "Old text", observed_at=datetime(2020, 1, 1, tzinfo=UTC))])
    tempos = [
        {"track_id": f"{genre}-{n}", "name": "tempo", "provider": "file", "value": value}
        for genre, value in (("rock", 120), ("jazz", 90), ("techno", 140))
        for n in range(3)
    ]
    store.append(TRACK_VALUES, TRACK_VALUES.rows(tempos))
    add(store, [playlist("odd", [Track(key) for key in ("rock-0", "rock-1", "rock-2", "techno-0")])])
    update_profiles(store)
    trained("export", tmp_path / "copy.duckdb")
    answers = stock_client(trained.home / "linernotes.duckdb", RECIPES)
    assert len(answers) == 12 and all(answers)
    fastest, changed, misfits, churn, rising = answers[:5]
    assert fastest[0] == ["techno mix", 140]
    assert [row[1:4] for row in changed] == [
        ["rock mix", "removed", "jazz-0"],
        ["rock mix", "added", "rock-2"],
        ["rock mix", "added", "only-in-p0"],
    ]
    assert misfits[0][:2] == ["odd", "techno-0"]
    assert churn == [["rock mix", 1, 0.5]]
    assert rising[0] == ["rock", 66.7, 75]
    assert answers[9][0][2:] == ["Old text", "The best rock by Rock Unit 0."]

    shutil.rmtree(trained.home)
    assert stock_client(tmp_path / "copy.duckdb", RECIPES) == answers
    with duckdb.connect(tmp_path / "copy.duckdb") as db:
        tables = db.execute("SELECT table_name, comment FROM duckdb_tables()").fetchall()
        macros = db.execute(
            "SELECT function_name, comment FROM duckdb_functions() WHERE NOT internal"
        ).fetchall()
    assert dict(tables + macros) == {relation.name: relation.doc for relation in (*VIEWS, *MACROS)}


def test_export_replaces_nothing_of_the_homes(cli):
    assert "the home's own database" in cli.error("export", cli.home / "linernotes.duckdb")
    assert "name a .duckdb file" in cli.error("export", cli.home / "linernotes.toml")


def test_similar_tracks_and_playlists_agree_with_numpy_and_never_mix_encoders(store):
    vectors = np.random.default_rng(0).standard_normal((12, 4)).astype(np.float32)
    add(store, [playlist(f"p{n}", [Track(f"t{2 * n}"), Track(f"t{2 * n + 1}")]) for n in range(6)])
    rows = [
        {"track_id": f"t{n}", "encoder_version": "a", "dimensions": 4, "embedding": v}
        for n, v in enumerate(vectors)
    ]
    rows += [
        {"track_id": f"t{n}", "encoder_version": "b", "dimensions": 1, "embedding": [1]} for n in range(3)
    ]
    store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(rows))
    for macro, key, points in [
        ("similar_tracks", "track_id", vectors),
        ("similar_playlists", "playlist_id", vectors[::2] + vectors[1::2]),
    ]:
        cosines = points @ points[0] / np.linalg.norm(points, axis=1) / np.linalg.norm(points[0])
        expected = [(f"{key[0]}{n}", pytest.approx(cosines[n], abs=1e-5)) for n in np.argsort(-cosines)[1:4]]
        assert query_published(store, f"SELECT {key}, similarity FROM {macro}('{key[0]}0', 3)") == expected
        with pytest.raises(duckdb.Error, match=r"There is no \w+ absent"):
            query_published(store, f"FROM {macro}('absent', 3)")


def test_the_macros_follow_the_settings_and_not_the_encoder_with_most_vectors(cli, tmp_path):
    cli.configure(audio={"encoder": "imported:few"})
    store = Home(cli.home).store
    add(store, [playlist(key, [Track(key)]) for key in "abcd"])
    vectors = {
        "imported:few": {"a": [1, 0], "b": [1, 0.1], "c": [0, 1]},
        "imported:many": {"a": [1, 0, 0], "b": [0, 1, 0], "c": [1, 0.1, 0], "d": [0, 0, 1]},
    }
    for version, given in vectors.items():
        rows = [
            {"track_id": key, "encoder_version": version, "dimensions": len(each), "embedding": each}
            for key, each in given.items()
        ]
        store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(rows))
    asked = """SELECT track_id, playlist_id, (SELECT count(*) FROM playlist_vectors) AS n
        FROM similar_tracks('a', 1), similar_playlists('a', 1)"""
    for version, expected in (("imported:few", ("b", "b", 3)), ("imported:many", ("c", "c", 4))):
        cli.configure(audio={"encoder": version})
        assert cli.sql(asked) == [expected]
    cli.configure(audio={"encoder": "imported:few"})
    cli("export", tmp_path / "copy.duckdb")
    with duckdb.connect(tmp_path / "copy.duckdb") as db:
        assert db.execute(asked).fetchall() == [("b", "b", 3)]
        for macro in ("similar_tracks", "similar_playlists"):
            assert db.execute(f"FROM {macro}('d', 1)").fetchall() == []
            with pytest.raises(duckdb.Error, match="There is no"):
                db.execute(f"FROM {macro}('absent', 1)").fetchall()
    cli.configure(audio={"encoder": "not_installed:Encoder"})
    assert cli.sql("SELECT count(*) FROM playlists") == [(4,)]


def test_a_track_without_audio_is_compared_by_tags_and_artist(store):
    kinds = {"t": ("A", "rock"), "same": ("A", "Rock"), "half": ("B", "rock"), "none": ("C", "jazz")}
    add(store, [playlist("p", [Track(key, artists=(by,), tags=(tag,)) for key, (by, tag) in kinds.items()])])
    with store.snapshot().connect() as db:
        catalog.create_macros(db, "it's unused")
        found = db.execute(
            "SELECT track_id, similarity, basis FROM similar_tracks(?, ?)", ["t", 5]
        ).fetchall()
        assert found == [("same", 1, "tags"), ("half", 0.5, "tags")]


def test_playlist_changes_are_the_tracks_that_joined_and_left(store):
    def observe(day, ids):
        tracks = [Track(key) for key in ids]
        add(store, [playlist("p", tracks, observed_at=datetime(2021, 1, day, tzinfo=UTC))])

    for day, ids in [(1, "ab"), (2, "baa"), (4, "wrong"), (4, "cd"), (3, "acc")]:
        observe(day, ids)
    gone = {"source": "files", "playlist_id": "p", "observed_at": datetime(2021, 1, 5), "gone": True}
    store.append(PLAYLIST_SNAPSHOTS, PLAYLIST_SNAPSHOTS.rows([gone]))
    observe(6, "c")
    found = query(
        store, "SELECT day(changed_at), change[1] || ' ' || track_id FROM playlist_changes ORDER BY ALL"
    )
    assert found == [(3, "a c"), (3, "r b"), (4, "a d"), (4, "r a"), (5, "r c"), (5, "r d"), (6, "a c")]


def test_a_tracks_year_is_the_earliest_of_its_own_and_its_albums(store):
    tracks = [
        Track("reissued", artists=("A",), album="B", tags=("2011", "rock")),
        Track("own", tags=("1999",)),
        Track("undated", artists=("A",), tags=("1980s", "8080")),
    ]
    add(store, [playlist("p", tracks)])
    [(album, artist)] = query(store, "SELECT album_key, artist_key FROM tracks WHERE track_id = 'reissued'")
    tags = [
        {"scope": scope, "subject": subject, "kind": "year", "tag": year, "provider": "discogs"}
        for scope, subject, year in (("album", album, "1975"), ("artist", artist, "1960"))
    ]
    store.append(TAGS, TAGS.rows(tags))
    assert query(store, "FROM track_years ORDER BY year") == [("reissued", 1975), ("own", 1999)]


def test_playlists_without_audio_are_compared_by_tags_and_artists(store):
    kinds = {"p": ("A", "rock"), "same": ("A", "rock"), "half": ("B", "rock"), "none": ("C", "jazz")}
    add(
        store,
        [playlist(key, [Track(key, artists=(artist,), tags=(tag,))]) for key, (artist, tag) in kinds.items()],
    )
    found = query_published(
        store, "SELECT playlist_id, round(similarity, 3), basis FROM similar_playlists('p', 5)"
    )
    assert found == [("same", 1, "tags"), ("half", 0.5, "tags")]


def test_playlists_as_of_honours_a_zone_whatever_the_clients_own(store):
    add(
        store,
        [
            playlist("p", 1, f"At {hour}", observed_at=datetime(2021, 1, 1, hour, tzinfo=UTC))
            for hour in (12, 15)
        ],
    )
    with duckdb.connect(store.publish(), read_only=True) as db:
        db.execute("SET TimeZone = 'Asia/Tokyo'")
        for time in (
            "'2021-01-01T16:00:00+03:00'",
            "TIMESTAMPTZ '2021-01-01 13:00:00+00'",
            "'2021-01-01 13:00'",
        ):
            assert db.execute(f"SELECT description FROM playlists_as_of({time})").fetchall() == [("At 12",)]


@pytest.mark.parametrize("length", [3, 600])
def test_a_playlists_vector_is_the_mean_of_its_distinct_tracks(store, length):
    vectors = np.random.default_rng(0).random((3, length), np.float32)
    add(store, [playlist("p", [Track("0"), Track("1"), Track("1"), Track("silent")])])
    rows = [
        {"track_id": str(n), "encoder_version": "v", "dimensions": length, "embedding": v}
        for n, v in enumerate(vectors)
    ]
    store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(rows))
    [(mean,)] = query_published(store, "SELECT embedding FROM playlist_vectors")
    assert mean == pytest.approx(vectors[:2].mean(axis=0))
