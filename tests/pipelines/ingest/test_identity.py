"""An import corrects the same file, playlist or track, and never replaces another."""

import io

import pytest

from linernotes import FeatureStore
from linernotes.errors import LinernotesError
from linernotes.pipelines.ingest.identity import is_respelled, name_in, origin_of
from linernotes.pipelines.ingest.importing import import_files
from linernotes.pipelines.ingest.staging import Added
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT
from linernotes.pipelines.sources.records import Playlist, Tag, Track
from tests.samples import add, query

SONGS = "playlist_id,playlist_title,track_id,track_title,artist\n"
PLAYLISTS = "SELECT track_ids FROM playlists ORDER BY ALL"
TAGS = "SELECT tag FROM stored.tags ORDER BY ALL"


@pytest.fixture
def home(configured):
    return configured()


@pytest.fixture
def bring(home, tmp_path, monkeypatch):
    def run(files, kind="playlists", source="files"):
        paths = [STANDARD_INPUT if name == "-" else tmp_path / name for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            if path == STANDARD_INPUT:
                monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
            else:
                path.parent.mkdir(exist_ok=True)
                path.write_text(text)
        return import_files(home, source, **{"playlists": [], "tags": [], "aliases": [], kind: paths})

    return run


@pytest.fixture
def shown(home):
    return lambda sql: [cell for (cell,) in query(home.store, sql)]


def tag_file(*tags):
    return "track_id,tag\n" + "".join(f"t,{tag}\n" for tag in tags)


def lines(titles):
    return "".join(f"a - {title}\n" for title in titles)


def ids(*playlists):
    return [[f"a :: {title}" for title in titles] for titles in playlists]


@pytest.mark.parametrize("kind", ["tags", "tracks"])
def test_files_of_one_name_keep_their_tags_and_each_corrects_its_own(bring, shown, kind):
    for name, tags in (("genres", "jazz old"), ("moods", "calm old"), ("moods", "sad")):
        text = tag_file(*tags.split()) if kind == "tags" else f"track_id,tags\nt,{tags.replace(' ', ';')}\n"
        bring({f"{name}/tags.csv": text}, kind)
    assert shown(TAGS) == ["jazz", "old", "sad"]


def test_a_moved_tag_file_adds_nothing_and_still_corrects_itself(bring, shown):
    bring({"here/tags.csv": tag_file("wrong")}, "tags")
    assert bring({"there/tags.csv": tag_file("wrong")}, "tags") == Added(0, 0, 0)
    bring({"there/tags.csv": tag_file("right")}, "tags")
    assert shown(TAGS) == ["right"]


def test_tags_stored_without_a_folder_or_an_origin_can_be_corrected(home, bring, shown, tmp_path):
    by_name = name_in(origin_of(tmp_path / "tags.csv"))
    add(home.store, tags=[Tag("track", "t", tag, origin=by_name) for tag in ("a", "b", "wrong")])
    add(home.store, tags=[Tag("track", "t", tag) for tag in ("mine", "theirs")])
    bring({"moods/tags.csv": tag_file("calm"), "tags.csv": tag_file("a", "b", "c")}, "tags")
    assert bring({"mine.csv": tag_file("mine")}, "tags") == Added(0, 0, 0)
    bring({"mine.csv": tag_file("ours")}, "tags")
    assert shown(TAGS) == ["a", "b", "c", "calm", "ours", "theirs"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("best.m3u", "#EXTINF:9,a - {}\nx.mp3\n"),
        ("best.txt", "a - {}\n"),
        ("best.csv", "playlist_title,artist,track_title\nBest,a,{}\n"),
        ("best.csv", "Track Name,Artist Name(s)\n{},a\n"),
        ("best.json", '[{{"artist": "a", "title": "{}"}}]'),
        ("best.csv", "playlist_id,playlist_title,artist,track_title\n1,Mix {0},a,{0}\n"),
    ],
)
def test_playlists_of_one_name_are_both_kept_and_each_file_corrects_its_own(bring, shown, name, content):
    for folder, title in ("1w", "2x", "2y"):
        bring({f"{folder}/{name}": content.format(title)})
    assert shown(PLAYLISTS) == ids("w", "y")


def test_namesakes_in_one_import_are_both_kept_however_alike(bring, shown):
    files = {"1/best.txt": lines("bcdefghijk"), "2/best.txt": lines("bcdefghijz")}
    assert [bring(files).playlists for _ in range(2)] == [2, 0]
    assert shown(PLAYLISTS) == ids("bcdefghijk", "bcdefghijz")


def test_a_paste_corrects_only_one_that_is_mostly_the_same(bring, shown):
    for titles in ("bcd", "bxy", "bxz"):
        bring({"-": "Tracklist:\n" + lines(titles)})
    assert shown(PLAYLISTS) == ids("bcd", "bxz")


def test_a_playlist_is_followed_when_it_moves_or_has_no_origin(home, bring, shown):
    add(home.store, [Playlist("best", tuple(Track(title=title, artists=("a",)) for title in "bcd"))])
    bring({"here/best.txt": lines("bce")})
    assert bring({"there/best.txt": lines("bce")}) == Added(0, 0, 0)
    bring({"there/best.txt": lines("x")})
    assert shown("SELECT track_ids FROM playlist_history ORDER BY valid_from") == ids("bcd", "bce", "x")
    assert shown(PLAYLISTS) == ids("x")


@pytest.mark.parametrize(("column", "playlists"), [("playlist_id", "z"), ("playlist_title", "yz")])
def test_dated_files_make_one_history_by_a_stated_id_or_in_one_folder(bring, shown, column, playlists):
    for day, (folder, title) in enumerate(("1x", "1y", "2z"), start=1):
        bring({f"{folder}/{day}.csv": f"{column},snapshot_date,artist,song\nNew,2024-01-0{day},a,{title}\n"})
    assert shown(PLAYLISTS) == ids(*playlists)


@pytest.mark.parametrize(
    ("name", "kind", "rows"),
    [
        ("b.csv", "playlists", "q,Q,1,Tutu,Miles Davis\n"),
        ("a.csv", "playlists", "p,P,1,So What,Pink\n"),
        ("b.csv", "tracks", "q,Q,1,Tutu,Miles Davis\n"),
        ("b.csv", "playlists", "q,Q,7,One,Eve\nr,R,7,Two,Eve\n"),
    ],
)
def test_an_id_for_two_songs_stops_the_import_before_it_stores_anything(home, bring, name, kind, rows):
    bring({"a.csv": SONGS + "p,P,1,So What,Miles Davis\n"}, source="a")
    before = home.store.layout.versions()
    with pytest.raises(LinernotesError, match=r"stands for two songs.*prefix"):
        bring({name: SONGS + rows}, kind, source="b")
    assert home.store.layout.versions() == before


@pytest.mark.parametrize("kind", ["playlists", "tracks"])
def test_a_track_is_renamed_by_its_own_file_or_its_next_version_and_respelled_by_any(bring, shown, kind):
    for name, title in (("a", "Track 1"), ("a", "Unknown"), ("next", "So Waht")):
        bring(
            {
                f"{name}.csv": SONGS
                + f"p,P,1,{title},Miles Davis\n"
                + "p,P,2,Naima,Eve\n" * (title != "Unknown")
            },
            kind,
        )
    bring({"b.csv": SONGS + "q,Q,1,So What (Remastered),Miles Davis Sextet\n"}, source="b")
    assert shown("SELECT title FROM tracks ORDER BY track_id") == ["So What (Remastered)", "Naima"]


def test_correcting_an_albums_typo_keeps_the_track_and_its_values(home, bring):
    row = "playlist_id,track_title,artist,album\n1,So What,Miles Davis,{} of Blue\n"
    bring({"v1/p.csv": row.format("Knid")})
    bring({"v.csv": "track_id,tempo\nmiles davis :: so what,136\n"}, "values")
    bring({"v2/p.csv": row.format("Kind")})
    found = "SELECT album, value FROM tracks LEFT JOIN track_values USING (track_id)"
    assert query(home.store, found) == [("Kind of Blue", 136)]


def test_numbers_and_short_words_have_no_typos():
    assert is_respelled("knid of bleu", "kind of blue") and is_respelled("kindof blue", "kind of blue")
    others = [("hits 1998", "hits 1999"), ("vol vii", "vol viii"), ("kid a", "kid b"), ("load", "reload")]
    assert not [pair for pair in others if is_respelled(*pair)]


def test_a_value_holds_from_its_playlists_date(home, bring):
    for year, tempo in ((2024, 128), (2020, 64)):
        bring({f"{year}.csv": f"playlist_id,snapshot_date,track_id,bpm\np,{year}-01-01,t,{tempo}\n"})
    found = FeatureStore(home.path).track_features(
        ["t"] * 3, as_of=["2025-01-01", "2021-01-01", "2019-01-01"]
    )
    assert [dict(each or ()).get("tempo") for each in found["values"].to_pylist()] == [128, 64, None]


def test_spotifys_unknown_is_no_value(home, bring):
    bring(
        {"mix.csv": "Track Name,Artist Name(s),Key,Tempo,Time Signature,Mode\nOne,a,-1,0,0,0\nTwo,a,0,,,\n"}
    )
    assert query(home.store, "SELECT name, value FROM track_values ORDER BY ALL") == [("key", 0), ("mode", 0)]
