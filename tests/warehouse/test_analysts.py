"""The views and macros that analysts use."""

import os
import re
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import numpy as np
import pytest

from linernotes.features.profiles.tag_meanings import meaning_of
from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.home import Home
from linernotes.pipelines.sources.records import Track
from linernotes.warehouse import catalog
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, PLAYLIST_SNAPSHOTS, TAGS
from tests.samples import add, playlist, query, query_published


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


def test_the_macros_work_on_an_attached_file_and_follow_new_rows(store):
    for key in "abc":  # all but the first change the file in place
        add(store, [playlist(key, [Track(key, tags=("rock",))])])
        database = store.publish()
    with duckdb.connect() as db:
        db.execute(f"ATTACH '{database}' AS other (READ_ONLY); CREATE TABLE tracks AS SELECT 1")
        assert db.sql("SELECT track_id FROM other.similar_tracks('a', 5)").fetchall() == [("b",), ("c",)]
        assert db.sql("SELECT playlist_id FROM other.similar_playlists('c', 1)").fetchall() == [("a",)]
        now = "FROM other.playlists_as_of('2999-01-01') ORDER BY playlist_id"
        assert db.sql(now).fetchall() == db.sql("FROM other.playlists ORDER BY playlist_id").fetchall()


def test_a_song_under_a_new_id_is_no_change(store):
    def song(key, title, isrc=None):
        return Track(key, title, ("Eve",), isrc=isrc)

    old = [song("a", "One"), song("b", "Two", "FRABC2100001"), song("c", "Three"), song("d", "Four")]
    new = [song("A", "ONE"), song("B", "Deux", "FRABC2100001"), song("C", "Three - 2011 Remaster")]
    add(store, [playlist("p", old, observed_at=datetime(2021, 1, 1, tzinfo=UTC))])
    add(store, [playlist("p", [*new, song("D", "Four (Live)")])])
    found = query(store, "SELECT change, track_id FROM playlist_changes ORDER BY ALL")
    assert found == [("added", "D"), ("removed", "d")]


def test_track_genres_reads_every_tag_as_the_profiles_do(store):
    known = vocabulary()
    tags = [
        "Hip Hop",
        "R&B",
        "Rock 'n' Roll",
        "MÉTAL",
        "pirate metal",
        "rock français",
        "my top rock",
        "1999",
        "!",
    ]
    tags += [*known.genres, *known.genre_tags]
    add(store, [playlist("p", [Track(f"t{n}", tags=(tag,)) for n, tag in enumerate(tags)])])
    genres = {f"t{n}": meaning_of(tag, "tag").genre for n, tag in enumerate(tags)}
    expected = [(key, genre, known.family(genre)) for key, genre in genres.items() if genre]
    assert sorted(query_published(store, "FROM track_genres")) == sorted(expected)


@pytest.mark.skipif(not shutil.which("dbt"), reason="needs dbt-duckdb's `dbt` on the PATH")
def test_dbt_builds_the_documented_source(store, tmp_path):
    tracks = [Track("a", tags=("hip hop", "Hip-Hop")), Track("b", tags=("hiphop",))]
    add(store, [playlist("p", tracks, observed_at=datetime(2021, 1, 1, tzinfo=UTC))])
    add(store, [playlist("later", [Track("c", tags=("rock",))])])
    page = (Path(__file__).parents[2] / "docs/warehouse.md").read_text("utf-8")
    (tmp_path / "models").mkdir()
    for name, text in re.findall(r"```\w+\n(?:#|--) (\S+)\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(text)
    (tmp_path / "dbt_project.yml").write_text("name: analytics\nprofile: analytics\n")
    quiet = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_VERSION_CHECK": "false"}
    environment = os.environ | quiet | {"LINERNOTES_HOME": str(store.publish().parent)}
    subprocess.run(["dbt", "build"], cwd=tmp_path, env=environment, check=True)
    with duckdb.connect(tmp_path / "analytics.duckdb") as db:
        assert db.sql("FROM genres_in_2021").fetchall() == [("hip-hop", 2)]
