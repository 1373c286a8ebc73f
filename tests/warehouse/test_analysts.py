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

from linernotes.home import Home
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS
from linernotes.warehouse.views import MACROS, VIEWS
from tests.samples import add, playlist, query_published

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
    add(
        Home(trained.home).store,
        [playlist("p0", old, "Old text", observed_at=datetime(2020, 1, 1, tzinfo=UTC))],
    )
    trained("export", tmp_path / "copy.duckdb")
    answers = stock_client(trained.home / "linernotes.duckdb", RECIPES)
    assert len(answers) == 10 and all(answers)
    assert answers[0] == [["rock mix", 1, 0.33]]
    assert answers[1][0] == ["rock", 66.7, 100]
    assert answers[6][0][2:] == ["Old text", "The best rock by Rock Unit 0."]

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
        assert query_published(store, f"FROM {macro}('absent', 3)") == []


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
