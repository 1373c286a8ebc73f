"""The indexes answer as plain SQL over the views does, whatever has happened to the home."""

import random
import shutil
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

from linernotes import FeatureStore, LinernotesError
from linernotes.features.dataset.inputs import list_inputs, with_vectors
from linernotes.features.online import arrays, index, track_layers
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.sources.records import Playlist, Tag, Track, Value
from linernotes.warehouse.erasing import remove_rows
from linernotes.warehouse.maintenance import maintain
from linernotes.warehouse.queries import records
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TAG_EMBEDDINGS, TAGS
from tests.samples import add, playlist, query_published

IDS = [f"t{number}" for number in range(8)]
DAYS = [datetime(2020, 1, day, tzinfo=UTC) for day in (1, 2, 3)]
MINE = {"encoder": "imported:mine", "encoder_version": "imported:mine", "dimensions": 3}
PLAIN = """SELECT id AS track_id, title, artist, album,
    (SELECT list(DISTINCT tag ORDER BY tag) FROM track_tags WHERE track_id = id) AS tags,
    embedding::FLOAT[] AS embedding,
    (SELECT map(list(name ORDER BY name), list(value ORDER BY name)) FROM (
        SELECT name, arg_max(value, (provider = 'file', coalesce(observed_at, '-infinity'))) AS value
        FROM (FROM all_values WHERE observed_at IS NULL OR observed_at <= $2)
        WHERE track_id = id GROUP BY name
    )) AS "values"
FROM (SELECT unnest($1) AS id) LEFT JOIN tracks ON tracks.track_id = id
LEFT JOIN audio_embeddings ON audio_embeddings.track_id = id ORDER BY id"""


@pytest.fixture
def home(configured):
    return configured(audio={"encoder": "imported:mine"}, tags={"encoder": "imported:mine"})


def change(store, chance):
    def track():
        return Track(
            chance.choice(IDS),
            f"Song {chance.randrange(3)}",
            (chance.choice("AB"),),
            tags=(chance.choice("xyz") * 2,),
        )

    def vector():
        return [chance.random() for _ in range(3)]

    staged, when, kind = Staged(), chance.choice([None, *DAYS]), chance.randrange(6)
    if kind == 0:
        staged.add_playlist(
            chance.choice("st"),
            Playlist(chance.choice("pq"), (track(), track()), observed_at=when, gone=chance.random() < 0.2),
        )
    elif kind == 1:
        staged.add_tag(Tag("artist", chance.choice("ab"), chance.choice("xyz") * 2, observed_at=when))
    elif kind == 2:
        staged.add_values(
            Value(
                chance.choice(IDS[:3]),
                chance.choice("mn"),
                chance.random(),
                chance.choice([None, *DAYS]),
                chance.choice(["file", "audio"]),
            )
            for _ in range(4)
        )
    elif kind == 3:
        staged.add_alias(chance.choice(IDS[:4]), Track(chance.choice(IDS[4:])), "manual")
    elif kind == 4:
        rows = [MINE | {"track_id": each, "embedding": vector()} for each in chance.sample(IDS, 2)]
        store.append_new(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(rows))
    else:
        store.append_new(
            TAG_EMBEDDINGS,
            TAG_EMBEDDINGS.rows([MINE | {"word": chance.choice("xyz") * 2, "embedding": vector()}]),
        )
    staged.store(store)


def assert_as_plain_sql(home, features, when):
    ids = [*IDS, "unknown"]
    with home.store.snapshot().connect() as db:
        values = db.sql("FROM track_values").to_arrow_table()
        if when is None:
            listed = with_vectors(db, list_inputs(db, "playlists", home.encoders), home.encoders)
            found = features.playlist_features(["p", "q", "r"]).select(listed.column_names)
            assert (
                found.to_pylist()
                == listed.sort_by([("playlist_id", "ascending"), ("source", "ascending")]).to_pylist()
            )
    with home.store.snapshot().connect(when and when.replace(tzinfo=None)) as db:
        db.register("all_values", values)
        expected = records(db, PLAIN, ids, when or datetime.now(UTC))
    assert features.track_features(ids, as_of=when).select(list(expected[0])).to_pylist() == expected
    assert features.track_features(ids[:1], as_of=when).select(list(expected[0])).to_pylist() == expected[:1]
    return [row["track_id"] for row in expected if row["embedding"]]


def test_reads_equal_plain_sql_after_random_imports_kills_and_upkeep(home, monkeypatch):
    chance, features = random.Random(0), FeatureStore(home.path)
    for step in range(11):
        for _ in range(3):
            change(home.store, chance)
        if step % 4 == 1:  # killed with a layer half written
            with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
                patch.setattr(
                    track_layers, "write_arrow", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt())
                )
                add(home.store, [playlist("p", [Track(IDS[0], f"Take {step}")])])
                features.track_features(IDS)
            features = FeatureStore(home.path)
        if step == 6:
            maintain(home.store, 0)
        heard = assert_as_plain_sql(home, features, [None, chance.choice(DAYS)][step % 3 == 2])
    assert len(heard) > 3
    assert len(list(home.path.glob("indexes/tracks-*/*/"))) == 2
    for track_id in heard:
        found = features.similar_tracks(track_id, 3)
        expected = query_published(
            home.store, "SELECT track_id, similarity FROM similar_tracks(?, 3)", track_id
        )
        assert found["track_id"].to_pylist() == [row[0] for row in expected]
        assert found["similarity"].to_pylist() == pytest.approx([row[1] for row in expected], abs=1e-5)


def test_a_read_waits_for_the_index_only_if_a_commit_bears_on_it(home):
    def staging(method, *arguments):
        getattr(staged := Staged(), method)(*arguments)
        staged.store(home.store)

    def vector_of(track_id):
        row = MINE | {"track_id": track_id, "embedding": [1, 2, 3]}
        home.store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows([row]))

    songs = [
        Track(name, f"Song {name}", (name,), f"Album {name}", tags=(name,))
        for name in ("own", "match", "other")
    ]
    add(home.store, [playlist("p", songs)])
    features, manifest = FeatureStore(home.path), "indexes/tracks-*/manifest.json"
    untouched = features.track_features(["other"])
    for commit in (
        lambda: staging("add_alias", "own", songs[1], "manual"),
        lambda: staging("add_tag", Tag("artist", "own", "aa")),
        lambda: staging("add_tag", Tag("album", "match :: album match", "bb")),
        lambda: staging("add_tag", Tag("song", "own :: song own", "cc")),
        lambda: staging("add_tag", Tag("release", "own :: album own", "dd")),
        lambda: staging("add_value", Value("match", "plays", 1)),
        lambda: staging("add_track", Track("own", "Renamed")),
        lambda: vector_of("match"),
    ):
        before, built = features.track_features(["own"]), next(home.path.glob(manifest)).read_text()
        commit()
        assert features.track_features(["other"]) == untouched
        assert next(home.path.glob(manifest)).read_text() == built
        assert before != features.track_features(["own"])
    assert features.track_features(["own"]) == FeatureStore(home.path).track_features(["own"])
    remove_rows(home.store, TAGS, "tag", ["other"])
    assert features.track_features(["other"])["tags"].to_pylist() == [None]


def test_a_damaged_commit_is_not_taken_to_leave_a_track_alone(home):
    add(home.store, [playlist("p", [Track("first", "Song")])])
    features = FeatureStore(home.path)
    features.track_features(["first"])
    before = set(home.path.glob("tables/tracks/*.parquet"))
    add(home.store, [playlist("p", [Track("first", "Renamed")])])
    [file] = set(home.path.glob("tables/tracks/*.parquet")) - before
    file.write_bytes(file.read_bytes().replace(b"first", b"firsu"))
    with pytest.raises(LinernotesError, match="damaged"):
        features.track_features(["first"])


@pytest.mark.parametrize("fault", ["deleted", "cut", "unwritable"])
def test_a_home_answers_whatever_became_of_its_indexes(home, fault):
    chance = random.Random(1)
    for _ in range(12):
        change(home.store, chance)
    assert_as_plain_sql(home, FeatureStore(home.path), None)
    if fault == "cut":
        for file in home.path.glob("indexes/*/*/*.arrow"):
            file.write_bytes(file.read_bytes()[:50])
    else:
        shutil.rmtree(home.path / "indexes")
    if fault == "unwritable":
        (home.path / "indexes").touch()
    assert_as_plain_sql(home, FeatureStore(home.path), None)


def test_value_providers_tell_imported_values_from_measured_ones(home):
    staged = Staged()
    staged.add_values([Value("t", "energy", 0.9, DAYS[1]), Value("t", "energy", 0.4, None, "audio")])
    staged.store(home.store)
    features = FeatureStore(home.path)
    found = features.track_features(["t", "t", "unknown"], as_of=DAYS)
    assert found["values"].to_pylist() == [[("energy", 0.4)], [("energy", 0.9)], None]
    assert found["value_providers"].to_pylist() == [[("energy", "audio")], [("energy", "file")], None]
    assert features.track_features(["t"])["value_providers"].to_pylist() == [[("energy", "file")]]


def test_each_row_may_have_its_own_time(home):
    staged = Staged()
    staged.add_values(Value("t", "plays", day.day, day) for day in DAYS)
    staged.store(home.store)
    features, times = (
        FeatureStore(home.path),
        ["2019-01-01", DAYS[1], "2020-01-03T00:30+01:00", DAYS[2].date()],
    )
    expected = [None, [("plays", 2)], [("plays", 2)], [("plays", 3)]]
    assert features.track_features(["t"] * 4, as_of=times)["values"].to_pylist() == expected
    as_column = np.array(["2020-01-01", "2020-01-05"], "datetime64[ns]")
    assert features.track_features(pa.array(["t", "t"]), as_of=as_column)["values"].to_pylist() == [
        [("plays", 1)],
        [("plays", 3)],
    ]
    with pytest.raises(LinernotesError, match="2 times for 1 ids"):
        features.track_features(["t"], as_of=DAYS[:2])
    with pytest.raises(LinernotesError, match="no track 'u'"):
        features.similar_tracks("u")


def test_ids_whose_hashes_clash_are_told_apart(tmp_path):
    ids = ["plumless", "other", "buckeroo"]  # the first and the last have one CRC-32
    arrays.Lookup.write(tmp_path, ids)
    lookup, asked = arrays.Lookup(tmp_path, pa.array(ids)), ["buckeroo", "plumless", "absent"]
    assert lookup.rows(asked, pa.array(asked)).tolist() == [2, 0, -1]


def test_a_small_change_keeps_the_base_and_a_large_one_replaces_it(home, monkeypatch):
    monkeypatch.setattr(index, "_CHANGES_ALWAYS_LAYERED", 1)
    features, layers = FeatureStore(home.path), []
    for name, count in (("a", 10), ("b", 1), ("c", 10)):
        add(home.store, [playlist(name, [Track(f"{name}{number}") for number in range(count)])])
        assert features.track_features([f"{name}0"])["audio_status"].to_pylist() == ["pending"]
        layers.append(set(home.path.glob("indexes/tracks-*/*/")))
    assert layers[0] < layers[1] and len(layers[2]) == 1 and not layers[2] & layers[1]


def test_a_rebuild_leaves_the_users_folders(home):
    features = FeatureStore(home.path)
    features.track_features(IDS)
    [folder] = home.path.glob("indexes/tracks-*")
    (folder / "mine").mkdir()
    add(home.store, [playlist("p")])
    assert features.track_features(["t0"])["artist"].to_pylist() == ["Unit"]
    assert (folder / "mine").is_dir()
