from datetime import UTC, datetime

from linernotes.home import Home
from linernotes.pipelines.ingest.importing import import_files
from linernotes.pipelines.ingest.staging import Added
from linernotes.pipelines.sources.records import Tag, Track
from linernotes.warehouse.store import Store
from tests.samples import add, playlist, query


def month(number):
    return datetime(2021, number, 1, tzinfo=UTC)


def test_text_is_cleaned_and_the_raw_text_kept(store):
    add(store, [playlist("p", description="R&amp;B. Cover: Unit ")])
    assert query(store, "SELECT description, raw_description FROM playlists") == [
        ("R&B.", "R&amp;B. Cover: Unit ")
    ]


def test_adding_the_same_again_writes_nothing(store):
    tracks = [Track(id="t", artists=("Eve",), tags=("rock",))]
    given = (
        [playlist("dated", tracks, observed_at=month(1)), playlist("undated", tracks)],
        [Tag("artist", "eve", "rap")],
    )
    assert add(store, *given) == Added(playlists=2, tracks=1, tags=2)
    before = store.layout.versions()
    assert add(store, *given) == Added(0, 0, 0)
    assert store.layout.versions() == before


def test_snapshots_make_a_history_in_whatever_order_they_arrive(store):
    for number, description in [(1, "A"), (4, "A"), (2, "A"), (3, "wrong"), (3, "B")]:
        add(store, [playlist("p", description=description, observed_at=month(number))])
    history = query(
        store, "SELECT description, month(valid_from), month(valid_to) FROM playlist_history ORDER BY 2"
    )
    assert history == [("A", 1, 3), ("B", 3, 4), ("A", 4, None)]
    assert query(store, "SELECT description FROM playlists") == [("A",)]


def test_a_repeated_track_keeps_its_positions_and_is_one_track(store):
    add(store, [playlist("p", [Track(id=name) for name in "aba"])])
    assert query(store, "SELECT position, track_id FROM playlist_tracks ORDER BY 1") == [
        (1, "a"),
        (2, "b"),
        (3, "a"),
    ]
    assert query(store, "SELECT count(*) FROM tracks") == [(2,)]


def test_a_later_file_adds_to_a_tracks_details_and_erases_none(store):
    add(store, [playlist("p", [Track(id="t", title="One", artists=("Eve",))])])
    add(store, [playlist("q", [Track(id="t", album="Two")])])
    assert query(store, "SELECT title, artists, album FROM tracks") == [("One", ["Eve"], "Two")]


def test_an_id_used_for_two_songs_draws_a_warning(store, monkeypatch):
    warnings = []
    monkeypatch.setattr(
        "linernotes.pipelines.ingest.staging.log.warning", lambda *arguments: warnings.append(arguments[1:])
    )
    add(store, [playlist("p", [Track(id="1", title="One", artists=("Eve",))])])
    add(store, [playlist("q", [Track(id="1", title="Two", artists=("Zed",))])])
    assert warnings == [(1, "1")]


def test_tags_reach_tracks_that_arrive_later(store):
    add(
        store,
        tags=[Tag("artist", "eve", "rap"), Tag("album", "eve :: one", "1999"), Tag("artist", "guest", "pop")],
    )
    add(store, [playlist("p", [Track(id="a", artists=("ÉVE", "Guest"), album="One"), Track(id="b")])])
    assert query(store, "SELECT track_id, tag FROM track_tags ORDER BY ALL") == [("a", "1999"), ("a", "rap")]
    assert query(store, "SELECT tag_status FROM track_coverage ORDER BY track_id") == [
        ("ok",),
        ("not_looked_up",),
    ]


def test_rows_that_wait_on_disk_give_the_same_tables(store, tmp_path, monkeypatch):
    tracks = [Track(f"t{n % 7}", f"Take {n}", ("Unit",), tags=(f"tag {n % 3}",)) for n in range(40)]
    playlists = [
        playlist(f"p{n % 5}", tracks[n : n + 9], observed_at=datetime(2020, 1, 1 + n, tzinfo=UTC))
        for n in range(30)
    ]
    other = Store(tmp_path / "other")
    added = add(other, playlists)
    monkeypatch.setattr("linernotes.pipelines.ingest.staged_rows.ROWS_PER_BATCH", 20)
    monkeypatch.setattr("linernotes.pipelines.ingest.staged_rows.ROWS_PER_PART", 100)
    assert add(store, playlists) == added
    assert store.layout.versions()["tracks"] > 0
    for table in ("tracks", "tags", "playlist_snapshots"):
        rows = f"SELECT * EXCLUDE (stored_at) FROM stored.{table} ORDER BY ALL"
        assert query(store, rows) == query(other, rows)


def test_songs_that_share_a_name_get_their_own_ids_and_keep_them(cli, tmp_path):
    header = "playlist_id,track_title,artist,album,isrc\n"
    rows = ["p,Intro,Band,First,\n", "p,Intro,Band,Second,\n", "p,Мой,Б,,\n", "p,Мои,Б,,\n"]
    rows += [
        "p,Hit,Band,Single,XX1\n",
        "p,Hit,Band,Best,XX1\n",
        "p,Hit,Band,Best,XX2\n",
        "p,Intro,Band,First (Deluxe),\n",
    ]
    found = []
    for order in (rows, rows[::-1]):
        (tmp_path / "p.csv").write_text(header + "".join(order), encoding="utf-8")
        import_files(Home(cli.home), "files", [tmp_path / "p.csv"], [], [])
        found.append(cli.sql("SELECT track_ids FROM playlists")[0][0])
    first, second, short, long, hit, same_hit, other_hit, deluxe = found[0]
    assert (first, deluxe, hit, same_hit) == ("band :: intro",) * 2 + ("band :: hit",) * 2
    assert len({first, second, short, long, hit, other_hit}) == 6
    assert found[1] == found[0][::-1]
