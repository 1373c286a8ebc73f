from datetime import UTC, datetime

import pytest

from linernotes.errors import LinernotesError
from linernotes.pipelines.ingest.staging import Added
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.services.clients import Services
from tests.pipelines.defs.test_incremental import run
from tests.samples import (
    SHARED,
    add,
    apart,
    needs_shared,
    playlist,
    query,
    query_published,
    traces,
    write_jsonl,
)
from tests.standins.spotify import spotify_track

HISTORY = "SELECT followers FROM playlist_followers ORDER BY source, playlist_id, observed_at"


def followers_in(path):
    return [each.followers for each in read_playlists(path)]


def test_files_give_followers_in_any_plain_spelling(tmp_path):
    given = [0, 1200, 1200.0, "1,200", "1.200", "1 200", {"total": 1200}, None, "NA", {"total": None}]
    records = [{"id": at, "followers": each, "tracks": [{"id": "t"}]} for at, each in enumerate(given)]
    assert followers_in(write_jsonl(tmp_path / "a.jsonl", records)) == [0, *[1200] * 6, None, None, None]
    table = tmp_path / "a.csv"
    for header in ("playlist_id,Followers", "Playlist Name,num_followers"):
        table.write_text(f'{header},track_id\np,"1,200",a\np,,b\nq,NA,a\n')
        assert followers_in(table) == [1200, None]
    table.write_text("artist,title,followers\nEve,One,5\nBo,Two,7\n")
    assert followers_in(table) == [None]


@pytest.mark.parametrize("wrong", [-1, 1.5, "1.2K", True, [3], 10**30])
def test_what_is_no_count_is_refused(tmp_path, wrong):
    with pytest.raises(LinernotesError, match="`followers` should be"):
        followers_in(write_jsonl(tmp_path / "a.jsonl", [{"id": "p", "followers": wrong, "tracks": []}]))


@needs_shared
def test_spotifys_files_give_followers():
    assert set(followers_in(SHARED / "exports/spotify/Playlist1.json")) == {0}
    assert followers_in(SHARED / "responses/spotify_playlist_editorial_2018.json") == [77654]


def test_counts_arrive_in_any_order_and_correct_each_other(store):
    def counted(*pairs):
        days = [(day and datetime(2021, 3, day, tzinfo=UTC), count) for day, count in pairs]
        added = add(store, [playlist("p", observed_at=day, followers=count) for day, count in days])
        return added.follower_counts

    assert [counted((2, 10), (6, 10)), counted((4, 7)), counted((4, 8)), counted((2, 10))] == [2, 1, 1, 0]
    assert [counted((None, count)) for count in (10, 0, None)] == [0, 1, 0]
    assert query(store, HISTORY) == [(10,), (8,), (10,), (0,)]
    assert query(store, "SELECT followers, (SELECT count(*) FROM playlist_history) FROM playlists") == [
        (0, 1)
    ]
    then = "SELECT followers FROM playlists_as_of(?)"
    assert [query_published(store, then, f"2021-03-0{day}") for day in (3, 4)] == [[(10,)], [(8,)]]
    assert query_published(store, "FROM playlists_as_of('2999-01-01')") == query(store, "FROM playlists")


def test_a_refresh_keeps_each_services_followers(deezer, spotify, configured):
    deezer.add_playlist(1, range(3))
    spotify.add_playlist("abc", [spotify_track("s", "Song")])
    home, changed = configured(deezer=deezer.settings(), spotify=spotify.settings()), []
    for count in (3, 3, None, 4):
        deezer.playlists[1]["fans"] = count
        spotify.playlists["abc"][0]["followers"] = count and {"total": 10 * count}
        for service in (Services(home).deezer, Services(home).spotify):
            changed.append(refresh_playlists(home.store, service, 0.3).n_changed)
    assert changed == [1, 1, 0, 0, 0, 0, 0, 0]
    assert query(home.store, HISTORY) == [(3,), (4,), (30,), (40,)]


def test_a_change_of_followers_alone_makes_nothing_again(configured):
    home = configured()
    add(home.store, [apart(f"p{n}", followers=1) for n in range(12)])
    run(home)
    before = dict(home.store.layout.versions())
    assert add(home.store, [apart(f"p{n}", followers=2) for n in range(12)]) == Added(0, 0, 0, 0, 0, 12)
    run(home)
    after = home.store.layout.versions()
    assert [name for name in after if after[name] != before[name]] == ["playlist_followers"]


def test_delete_and_purge_reach_followers(cli, configured):
    store = configured().store
    given = [
        playlist(name, title=name, description=None, followers=count)
        for count, name in enumerate(("deleted", "zyxpurged", "kept"))
    ]
    add(store, given)
    cli("delete", "--playlist", "deleted")
    cli("delete", "--playlist", "zyxpurged", "--purge")
    add(store, given)
    assert query(store, HISTORY) == [(2,)]
    assert not traces(cli.home, "zyxpurged")
