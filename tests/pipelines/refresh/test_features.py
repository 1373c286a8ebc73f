"""Previews, matches and album tags."""

from collections import Counter

import pytest

from linernotes.home import Home
from linernotes.pipelines.refresh.albums import look_up_albums
from linernotes.pipelines.refresh.aliases import match_tracks
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.pipelines.sources.records import Track
from linernotes.pipelines.sources.services.clients import Services
from tests.samples import add, playlist, query
from tests.standins.deezer import NO_DATA
from tests.standins.server import Response


@pytest.fixture
def refresh(deezer, configured):
    def run(**settings):
        configured(deezer=deezer.settings())
        home = configured(**settings)
        due = home.settings.refresh.misses_before()
        deezer.requests.clear()
        refresh_playlists(home.store, Services(home).deezer, 1)
        match_tracks(home.store, Services(home).deezer, due)
        embed_missing_tracks(Services(home), due)
        look_up_albums(home.store, Services(home), due)
        return home.store

    return run


def statuses(store):
    return dict(query(store, "SELECT track_id, status FROM previews"))


def test_a_track_is_downloaded_once_and_its_audio_is_not_kept(deezer, refresh, cli):
    deezer.add_track(3, preview=False)
    deezer.add_playlist(1, [1, 2, 3])
    deezer.add_playlist(2, [2, 1])
    assert statuses(refresh()) == {"1": "ok", "2": "ok", "3": "no_preview"}
    assert sorted(deezer.downloads()) == [1, 2]
    assert not list(cli.home.rglob("*.mp3"))
    refresh()
    assert not deezer.paths("/track") + deezer.paths("/album") + deezer.downloads()


def test_keep_audio_keeps_the_previews(deezer, refresh, cli):
    deezer.add_playlist(1, [1])
    refresh(audio={"keep_audio": True})
    assert [path.name for path in (cli.home / "audio").iterdir()] == ["1.mp3"]


def test_an_outage_is_never_a_miss_and_is_made_good_in_the_next_run(deezer, refresh, store):
    deezer.add_playlist(1, [1])
    deezer.add_track(2, "Neon")
    add(store, [playlist("p", [Track("x", "Neon", ("Unit",))])])
    deezer.script = lambda request: (
        None if request.path.startswith(("/user", "/playlist")) else Response(b"", 500)
    )
    assert statuses(refresh()) == {"1": "retry", "x": "retry"}
    assert query(store, "SELECT (SELECT count(*) FROM album_lookups), count(*) FROM track_aliases") == [
        (0, 0)
    ]
    deezer.script = lambda request: None
    assert statuses(refresh()) == {"1": "ok", "2": "ok", "x": "ok"}


def test_deezer_knowing_none_of_what_it_listed_is_an_outage(deezer, refresh):
    deezer.add_playlist(1, range(0, 36, 3))
    deezer.script = lambda request: (
        Response(NO_DATA) if request.path.startswith(("/track", "/album")) else None
    )
    store = refresh()
    assert (set(statuses(store).values()), query(store, "FROM album_lookups")) == ({"retry"}, [])
    assert query(store, "SELECT work FROM refreshes WHERE status = 'failed' ORDER BY 1") == [
        ("albums",),
        ("previews",),
    ]
    deezer.script = lambda request: Response(NO_DATA) if request.path == "/track/3" else None
    assert Counter(statuses(refresh()).values()) == {"ok": 11, "no_preview": 1}


def test_a_track_imported_under_its_deezer_id_gets_its_audio(deezer, refresh, store):
    deezer.add_track(101, "Neon")
    add(store, [playlist("p", [Track("101", "Neon", ("Unit",))])])
    assert statuses(refresh()) == {"101": "ok"}


@pytest.mark.slow
def test_old_misses_are_asked_about_again(deezer, discogs, refresh, store):
    deezer.add_track(1, preview=False, album="Roads")
    deezer.add_playlist(1, [1])
    add(store, [playlist("p", [Track("x", "Neon", ("Unit",))])])
    refresh(discogs=discogs.settings())
    deezer.add_track(1, album="Roads")
    deezer.add_track(2, "Neon")
    discogs.add_release("Unit", "Roads")
    providers = "SELECT DISTINCT provider FROM track_tags WHERE track_id = '1' AND provider != 'audio'"
    assert (statuses(refresh()), query(store, providers)) == (
        {"1": "no_preview", "x": "no_match"},
        [("deezer",)],
    )
    refresh(refresh={"retry_misses_after_days": 0})
    assert (set(statuses(store).values()), query(store, providers)) == ({"ok"}, [("discogs",)])


def test_tracks_are_matched_by_isrc_then_by_name_and_share_a_vector_and_tags(deezer, refresh, store):
    deezer.add_track(1, "Coded", isrc="XX0000000001")
    deezer.add_track(2, "Another Song", "Other", isrc="XX0000000002")
    deezer.add_track(3, "Neon (Live)")
    deezer.add_track(4, "Neon", preview=False)
    deezer.add_track(5, "Neon", seconds=201)
    deezer.add_track(6, "Rare (Karaoke Version)")
    wanted = [
        ("a", "Coded", "XX0000000001"),
        ("b", "Neon", "XX0000000002"),
        ("c", "Rare", None),
        ("d", "Coded", None),
    ]
    add(
        store,
        [playlist("p", [Track(key, title, ("Unit",), None, isrc, 200_000) for key, title, isrc in wanted])],
    )
    refresh()
    assert query(store, "SELECT track_id, same_as, method FROM track_aliases ORDER BY 1") == [
        ("a", "1", "isrc"),
        ("b", "5", "name"),
        ("c", None, "no_match"),
        ("d", "1", "name"),
    ]
    assert (sorted(deezer.downloads()), statuses(store)["c"]) == ([1, 5], "no_match")
    shared = "SELECT list(track_id ORDER BY track_id) FROM audio_embeddings GROUP BY embedding ORDER BY 1"
    assert query(store, shared) == [(["1", "a", "d"],), (["5", "b"],)]
    assert query(
        store, "SELECT tag FROM track_tags WHERE track_id = 'a' AND provider = 'deezer' ORDER BY 1"
    ) == [("2020",), ("Pop",)]


def test_imported_tracks_can_be_kept_from_deezer(deezer, refresh, store):
    add(store, [playlist("p", [Track("123", "Neon", ("Unit",))])])
    assert statuses(refresh(deezer={"match_imported": False})) == {"123": "no_preview"}
    assert not deezer.paths("/search") + deezer.paths("/track")


def test_a_corrected_match_holds(deezer, refresh, store, cli, tmp_path):
    deezer.add_track(1, "Neon")
    deezer.add_track(2, "Something Else")
    add(store, [playlist("p", [Track(key, "Neon", ("Unit",)) for key in "ab"])])
    refresh()
    (tmp_path / "fix.csv").write_text("track_id,same_as\nz,2\n")
    assert "line 2: there is no track 'z'" in cli.error("import", "--aliases", tmp_path / "fix.csv")
    (tmp_path / "fix.csv").write_text("track_id,same_as\na,2\nb,\n")
    cli("import", "--aliases", tmp_path / "fix.csv")
    refresh(refresh={"retry_misses_after_days": 0})
    assert query(store, "SELECT 1 FROM track_tags WHERE track_id = 'a' AND tag = 'Pop'")
    assert (deezer.downloads(), statuses(store)["a"], statuses(store)["b"]) == ([2], "ok", "no_match")
    assert query(
        store,
        "SELECT count(DISTINCT embedding), count(*) FROM audio_embeddings WHERE track_id IN ('a', 'b', '2')",
    ) == [(1, 2)]


def test_an_album_is_looked_up_once_and_deezers_tags_stand_in_where_discogs_has_none(
    deezer, discogs, refresh
):
    for number in (1, 2):
        deezer.add_track(number, artist=f"Unit {number}", album="Hits")
        deezer.tracks[number]["album"]["id"] = 7
    deezer.albums[7] = {"artist": "Various Artists", "genre": "Pop", "date": "0000-00-00"}
    deezer.add_track(3, album="Rare")
    deezer.add_playlist(1, [1, 2, 3])
    discogs.add_release("Various", "Hits", year="0")
    store = refresh(discogs=discogs.settings())
    assert sorted(request.query["artist"] for request in discogs.requests) == ["Unit", "Various"]
    assert query(
        store,
        "SELECT track_id, provider, list(tag ORDER BY tag) FROM track_tags "
        "WHERE provider != 'audio' GROUP BY ALL ORDER BY 1",
    ) == [
        ("1", "discogs", ["Indie Rock", "Rock", "UK"]),
        ("2", "discogs", ["Indie Rock", "Rock", "UK"]),
        ("3", "deezer", ["2020", "Pop"]),
    ]


def test_the_api_is_asked_only_about_what_the_dumps_lack(deezer, discogs, refresh, tmp_path):
    deezer.add_track(1, album="Roads")
    deezer.add_track(2, album="Rare")
    deezer.add_playlist(1, [1, 2])
    (tmp_path / "releases.xml").write_text(
        "<releases><release id='1'><artists><artist><name>Unit "
        "(2)</name></artist></artists><title>Roads</title>"
        "<genres><genre>Jazz</genre></genres><released>1999-03-00</released></release></releases>"
    )
    store = refresh(discogs=discogs.settings(dumps=[str(tmp_path / "releases.xml")]))
    assert [request.query["release_title"] for request in discogs.requests] == ["Rare"]
    assert query(store, "SELECT tag FROM track_tags WHERE provider = 'discogs' ORDER BY 1") == [
        ("1999",),
        ("Jazz",),
    ]


def test_a_deezer_link_is_captioned_and_nothing_is_stored(deezer, trained):
    deezer.add_playlist(7, [1, 2])
    trained.configure(deezer=deezer.settings(enabled=False))
    before = Home(trained.home).store.layout.versions()
    [caption] = trained.json("caption", "https://www.deezer.com/en/playlist/7")
    assert caption["playlist_id"] == "7"
    assert "Unit" in caption["description"]
    assert (sorted(deezer.downloads()), len(deezer.paths("/album"))) == ([1, 2], 1)
    assert Home(trained.home).store.layout.versions() == before
    assert "no playlist 8" in trained.error("caption", "deezer.com/playlist/8")


@pytest.mark.slow
def test_a_catalogues_tracks_get_features_without_a_playlist(deezer, cli, configured, tmp_path):
    deezer.add_track(2, "Neon")
    configured(deezer=deezer.settings(editors=[]))
    (tmp_path / "new.csv").write_text("id,artist,title\nx,Unit,Neon\n")
    cli("import", "--tracks", tmp_path / "new.csv")
    cli("run")
    assert cli.sql("SELECT count(*) FROM playlists") == [(0,)]
    assert cli.sql("SELECT audio_status, tag_status FROM track_coverage WHERE track_id = 'x'") == [
        ("ok", "ok")
    ]
