"""Corrections and deletions, held to a plain model of what a home should show."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from linernotes import FeatureStore
from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import list_inputs
from linernotes.home import DELETING_FILE, Home
from linernotes.pipelines.deleting import carrying_out
from linernotes.pipelines.ingest.importing import import_files
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.pipelines.sources.services.clients import Services
from linernotes.warehouse.maintenance import maintain
from linernotes.warehouse.tables import PREDICTIONS
from tests.samples import query, traces, write_catalogue, write_jsonl, write_tone


@pytest.fixture
def home(configured):
    return configured()


@pytest.fixture
def bring(home, tmp_path):
    return lambda *playlists, source="files": import_files(
        home, source, [write_jsonl(tmp_path / "p.jsonl", playlists)], [], []
    )


def one(track=(), **fields):
    return {"id": "p", "tracks": [{"id": "t", **dict(track)}], **fields}


def test_random_imports_corrections_deletes_and_upkeep_agree_with_a_plain_model(home, cli, tmp_path):
    chance, features = random.Random(3), FeatureStore(home.path)
    playlists, titles, given, tempos, purged, done = {}, {}, {}, {}, set(), set()
    actions = ["import"] * 5 + ["namesake", "tag file", "dated value"] * 4
    actions += ["clash", "playlist", "track", "tag"] * 2 + ["maintain", "purge a deleted one"]
    mine = [home.path / name for name in ("models/mine/config.json", "reports/q3.html", "indexes/a.bin")]
    for file in mine:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")

    def bring(name, text, kind="playlists"):
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_text(text)
        import_files(home, "files", **{"playlists": [], "tags": [], "aliases": [], kind: [file]})

    for step, action in enumerate(["import", *chance.sample(actions, len(actions))]):
        tags, folder = {tag for own in given.values() for tag in own}, chance.choice("12")
        if action == "import":
            name = chance.choice("pqr")
            tracks = [
                {"id": key, "title": f"Take {step}", "tags": chance.sample("uvwxyz", 2)}
                for key in chance.sample("abcde", 3)
            ]
            bring("p.jsonl", json.dumps({"id": name, "title": f"Mix {step}", "tracks": tracks}))
            tracks = [track for track in tracks if track["id"] not in purged]
            playlists[name] = f"Mix {step}", [track["id"] for track in tracks]
            for track in tracks:
                titles[track["id"]], given[name, track["id"]] = track["title"], set(track["tags"])
        elif action == "namesake":  # one file name and one title, in two folders
            bring(f"{folder}/best.csv", f"playlist_title,track_id\nBest,n{step}\n")
            playlists[folder] = "Best", [f"n{step}"]
        elif action == "tag file" and titles:
            own = {key: f"{folder}{chance.choice('uv')}" for key in titles}
            rows = "".join(f"{key},{tag}\n" for key, tag in own.items())
            bring(f"{folder}/tags.csv", "track_id,tag\n" + rows, "tags")
            given |= {(f"tags {folder}", key): {tag} for key, tag in own.items()}
        elif action == "clash" and titles:
            with pytest.raises(LinernotesError, match="stands for two songs"):
                bring("other.csv", f"track_id,track_title\n{chance.choice(sorted(titles))},Other\n")
        elif action == "dated value" and titles:
            key, year = chance.choice(sorted(titles)), chance.choice([2019, 2021, 2023])
            header = "playlist_id,playlist_title,snapshot_date,track_id,bpm\n"
            bring("dated.csv", f"{header}{year},Then,{year}-01-01,{key},{step}\n")
            playlists[str(year)], tempos[key, year] = ("Then", [key]), step
        elif action == "playlist" and (names := sorted(playlists.keys() - {"1", "2"})):
            cli("delete", "--playlist", name := chance.choice(names))
            del playlists[name]
        elif action == "track" and titles:
            purge = not purged
            cli("delete", "--track", key := chance.choice(sorted(titles)), *["--purge"] * purge)
            purged |= {key} if purge else set()
            del titles[key]
            given = {pair: own for pair, own in given.items() if pair[1] != key}
            tempos = {pair: tempo for pair, tempo in tempos.items() if pair[0] != key}
            playlists = {
                name: (title, [each for each in held if each != key])
                for name, (title, held) in playlists.items()
            }
        elif action == "tag" and tags:
            cli("delete", "--tag", (tag := chance.choice(sorted(tags))).upper())
            given = {pair: own - {tag} for pair, own in given.items()}
        elif action == "purge a deleted one":
            secret = json.dumps({"id": "s", "title": "Zyxlibel", "tracks": [{"title": "Qwixo"}]})
            bring("secret.jsonl", secret)
            cli("delete", "--playlist", "s")
            cli("delete", "--playlist", "s", "--purge")
            bring(f"{folder}/again.jsonl", secret)
            assert not traces(home.path, "zyxlibel")
        elif action == "maintain":
            assert not [each.problems for each in maintain(home.store, 0) if each.problems]
        else:
            continue
        done.add(action)
        assert sorted(query(home.store, "SELECT title, track_ids FROM playlists")) == sorted(
            playlists.values()
        )
        for row in features.track_features(list("abcde")).to_pylist():
            own = sorted({tag for (_, key), tags in given.items() if key == row["track_id"] for tag in tags})
            assert (row["title"], row["tags"] or []) == (titles.get(row["track_id"]), own)
        found = query(home.store, "SELECT track_id, year(observed_at), value FROM track_values")
        assert {(key, year): tempo for key, year, tempo in found} == tempos
    assert done == set(actions) and all(file.read_text() == "mine" for file in mine)


def test_corrected_tags_replace_their_own_and_dated_ones_stay_in_the_past(home, bring):
    bring(one({"tags": ["early", "both"]}, snapshot_date="2020-01-01"), one({"tags": ["theirs"]}, id="q"))
    bring(one({"tags": ["late", "both"]}, snapshot_date="2022-01-01"))
    bring(one({"tags": ["both"]}, snapshot_date="2019-01-01"))
    features = FeatureStore(home.path)
    assert features.track_features(["t"] * 2, as_of=["2021-01-01", "2023-01-01"])["tags"].to_pylist() == [
        ["both", "early", "theirs"],
        ["both", "late", "theirs"],
    ]
    assert features.playlist_features(["p"], as_of="2021-01-01")["ranked_tags"].to_pylist() == [
        ["both", "early", "theirs"]
    ]
    assert query(home.store, "SELECT list(tag ORDER BY tag) FROM track_tags") == [
        (["both", "late", "theirs"],)
    ]


def test_a_tag_file_corrects_itself_and_no_other(home, bring, tmp_path):
    bring(one({"artists": ["Eve"]}))
    for name, tag in (("a.csv", "wrong"), ("b.csv", "other"), ("a.csv", "right")):
        (tmp_path / name).write_text(f"artist,tag\nEve,{tag}\n")
        import_files(home, "files", [], [tmp_path / name], [])
    assert query(home.store, "SELECT tag FROM track_tags ORDER BY 1") == [("other",), ("right",)]


def test_tags_go_when_a_file_empties_them_but_not_when_it_does_not_name_them(home, bring, tmp_path, warnings):
    def tags_after(name, text, as_tags=False):
        (file := tmp_path / name).write_text(text)
        import_files(home, "files", [] if as_tags else [file], [file] if as_tags else [], [])
        return [tag for (tag,) in query(home.store, "SELECT tag FROM stored.tags ORDER BY 1")]

    bring(one({"tags": ["x"]}))
    bring(one())
    assert tags_after("p.csv", "playlist_id,track_id\np,t\n") == ["x"]
    assert tags_after("p.csv", "playlist_id,track_id,tags\np,t,\n") == []
    bring(one({"tags": ["x"]}))
    bring(one({"tags": []}))
    assert tags_after("t.csv", "artist,tag\nA,a\nB,b\nC,c\n", True) == ["a", "b", "c"]
    assert tags_after("t.csv", "artist,tag\nA,a\nB,b\n", True) == ["a", "b"]
    assert tags_after("t.csv", "artist,tag\nZ,z\n", True) == ["a", "b", "z"]
    assert "lacks 2 of the 2" in warnings.text


@pytest.mark.parametrize(("first", "second"), [(None, "today"), ("tomorrow", None)])
def test_an_import_is_not_hidden_behind_an_earlier_one(home, bring, first, second):
    now = datetime.now(UTC)
    dates = {"today": f"{now:%F}", "tomorrow": f"{now + timedelta(days=1):%F}", None: None}
    bring(one(title="Old", snapshot_date=dates[first]))
    assert [bring(one(title="New", snapshot_date=dates[second])).playlists for _ in range(2)] == [1, 0]
    assert query(home.store, "SELECT title FROM playlists") == [("New",)]


def test_an_older_snapshot_only_fills_gaps_and_says_so(home, bring, warnings):
    bring(one({"artists": ["New"]}, snapshot_date="2024-03-01"))
    bring(one({"artists": ["Old"], "album": "Roads"}, title="Then", snapshot_date="2020-03-01"))
    assert query(home.store, "SELECT artist, album FROM tracks") == [("New", "Roads")]
    assert "only add to its history" in warnings.text


def test_replacing_an_unrelated_playlist_is_reported(bring, warnings):
    bring(one(title="Rock"))
    bring(one(title="Rock, corrected"))
    assert not warnings.text
    bring(one({"id": "u"}, title="Jazz"))
    assert "another --source" in warnings.text


def test_changed_audio_is_embedded_again_and_unreachable_audio_is_kept(home, bring, tmp_path):
    def state():
        embed_missing_tracks(Services(home), home.settings.refresh.misses_before())
        with home.store.connect() as db:
            [inputs] = list_inputs(db, "playlists", home.encoders)["inputs_hash"].to_pylist()
        [(vector,)] = query(home.store, "SELECT embedding FROM audio_embeddings")
        return inputs, str(vector)

    file = write_tone(tmp_path / "a.wav")
    bring(one({"audio": "a.wav"}))
    states = [state()]
    write_tone(file, 4, 1000)
    states.append(state())
    bring(one({"audio": write_tone(tmp_path / "b.wav", 4, 3000).name}))
    states.append(state())
    assert [len(set(each)) for each in zip(*states, strict=True)] == [3, 3]
    (tmp_path / "b.wav").unlink()
    assert state() == states[-1]


def test_a_refresh_brings_back_nothing_that_was_deleted(deezer, configured, cli):
    deezer.add_playlist(1, [1, 2])
    deezer.add_playlist(2, [2, 3])
    home = configured(deezer=deezer.settings())
    refresh_playlists(home.store, Services(home).deezer, 1)
    cli("delete", "--playlist", "1")
    assert "from 1 playlists" in cli("delete", "--track", "2").stdout
    assert refresh_playlists(home.store, Services(home).deezer, 1).n_changed == 0
    assert query(home.store, "SELECT playlist_id, track_ids FROM playlist_history") == [("2", ["3"])]
    assert query(home.store, "SELECT track_id FROM tracks ORDER BY 1") == [("1",), ("3",)]
    cli("delete", "--source", "deezer")
    assert not Home(cli.home).settings.deezer.enabled
    assert query(home.store, "SELECT track_id FROM tracks") == [("1",)]
    assert "no playlist '2'" in cli.error("delete", "--playlist", "2")


def test_a_tag_is_deleted_from_one_track_or_one_artist(home, cli, bring, tmp_path):
    bring(
        {
            "id": "p",
            "tracks": [
                {"id": key, "artists": [name]} for key, name in zip("abc", ("Eve", "Eve", "Zed"), strict=True)
            ],
        }
    )
    (tmp_path / "t.csv").write_text("artist,tag\nEve,Polka\nZed,polka\n")
    import_files(home, "files", [], [tmp_path / "t.csv"], [])
    for narrowing, left in ((["--track", "a"], ["b", "c"]), (["--artist", "EVE"], ["c"])):
        cli("delete", "--tag", "polka", *narrowing)
        assert query(home.store, "SELECT list(track_id ORDER BY track_id) FROM track_tags") == [(left,)]
    assert "Name one" in cli.error("delete", "--artist", "Eve")


@pytest.mark.slow
def test_a_purge_reaches_what_was_deleted_or_corrected_before(home, cli, bring, tmp_path):
    single = {"title": "Qwixo", "artists": ["Eve"], "album": "Qwixo", "tags": ["zorp"]}
    bring({"id": "1", "title": "夜曲", "tracks": [single]}, one({"tags": ["ΟΔΟΣ"]}))
    bring(one({"tags": ["rock"]}))
    (tmp_path / "t.csv").write_text("artist,album,tag\nEve,Qwixo,snarf\n")
    import_files(home, "files", [], [tmp_path / "t.csv"], [])
    cli("delete", "--tag", "ΟΔΟΣ", "--purge")
    cli("delete", "--playlist", "1")
    cli("delete", "--playlist", "1", "--purge")
    bring({"id": "1", "title": "夜曲", "tracks": [single]}, one({"tags": ["rock", "ΟΔΟΣ"]}))
    assert not [
        text for text in ("夜曲", "qwixo", "zorp", "snarf", "ΟΔΟΣ", "οδος") if traces(home.path, text)
    ]
    assert query(home.store, "SELECT track_id, tag FROM track_tags") == [("t", "rock")]


def test_a_purge_takes_the_captions_that_quote_its_own_text_and_no_others(home, cli, bring):
    bring(one(id="1", title="Summer", description="夜曲"), one(title="Summer hits"))
    captions = ["Summer hits", "Top 1", "她的夜曲集"]
    rows = ({"run_id": text, "source": "files", "playlist_id": "p", "prediction": text} for text in captions)
    home.store.append(PREDICTIONS, PREDICTIONS.rows(rows))
    assert "keep them: 'Summer'" in cli("delete", "--playlist", "1", "--purge").stdout
    assert cli.sql("SELECT prediction FROM stored.predictions ORDER BY 1") == [("Summer hits",), ("Top 1",)]


def test_a_purge_leaves_the_text_in_no_file_even_after_a_kill(home, cli, bring, tmp_path, monkeypatch):
    cli("import", write_catalogue(tmp_path / "in", 20, audio=False))
    track = {"title": "Zyzzyva Song", "artists": ["Eve"], "tags": ["rock"]}
    secret = {
        "id": "a",
        "title": "Zyzzyva Nights",
        "description": "All about zyzzyva.",
        "train_only": True,
        "tracks": [track] * 3,
    }
    cli.configure(dataset={"lower_percentile": 0, "upper_percentile": 100})
    bring(secret)
    cli("run")
    FeatureStore(home.path).playlist_features(["a"])
    [(run,)] = cli.sql("SELECT run_id FROM training_runs")
    assert {file.relative_to(home.path).parts[0] for file in traces(home.path, "zyzzyva")} >= {
        "tables",
        "models",
        "dagster",
        "indexes",
    }
    with monkeypatch.context() as patch:
        patch.setattr(carrying_out, "remove_runs", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt()))
        assert cli.invoke("delete", "--playlist", "a", "--purge").exit_code == 130
    assert (home.path / DELETING_FILE).exists()
    assert f"can no longer be rebuilt: {run}" in cli("status").stderr
    assert bring(secret).playlists == 0
    assert not traces(home.path, "zyzzyva")
    cli("maintain")
    assert cli.sql("SELECT count(*) FROM playlists") == [(20,)]
    assert cli.json("caption", "p0")
