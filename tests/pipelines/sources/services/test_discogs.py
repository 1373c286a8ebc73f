import gzip
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.records import Album
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.discogs_dumps import find_albums
from linernotes.pipelines.sources.services.discogs_names import Sought
from linernotes.pipelines.sources.services.http import ServiceDown
from tests.samples import SHARED, needs_shared, recording
from tests.standins.discogs import DiscogsStandIn
from tests.standins.server import Response


@pytest.fixture
def client(discogs, configured):
    return Services(configured(discogs=discogs.settings())).discogs


def master(number, artist="Unit", year=1999):
    return (
        f'<master id="{number}"><artists><artist><name>{artist}</name><anv/></artist></artists>\n'
        f"<genres><genre>Folk, World, &amp; Country</genre></genres><year>{year}</year><title>Album "
        f"{number}</title>"
        "<videos><video><title>Not the "
        f"album</title><description>{'text ' * 200}</description></video></videos></master>\n"
    )


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("Unit (4)", "Unit"),
        ("Unit*", "UNIT"),
        ("Unit, The (2)", "The Unit"),
        ("Other & Unit", "Unit"),
        ("Earth, Wind & Unit", "Earth, Wind and Unit"),
        ("Various", "Various Artists"),
        ("A - Unit", "A - Unit"),
        ("!!!", "!!!"),
    ],
)
def test_name_marks_do_not_hide_an_album(discogs, client, theirs, ours):
    discogs.add_release(theirs, "Roads")
    assert client.album(Sought(ours, "Roads (Deluxe Edition)")).genres == ("Rock",)
    assert len(discogs.requests) == 1


def test_the_earliest_release_of_the_right_artist_and_title_wins(discogs, client):
    discogs.add_release("Other", "Roads", "1960")
    discogs.add_release("Unit", "Roads (Live)", "1961")
    assert client.album(Sought("Unit", "Roads")) is None
    for artist, year in [
        ("Unit (2)", "1970"),
        ("Unit", "0"),
        ("Unit", None),
        ("Unit", "2010"),
        ("Unit", "1990"),
    ]:
        discogs.add_release(artist, "Roads", year, style=None, country="")
    assert client.album(Sought("Unit", "Roads")).tags() == [("genre", "Rock"), ("year", "1990")]


def test_a_whole_credit_beats_a_share_of_one_and_a_compilation_must_fit_its_year(discogs, client):
    for artist, year in [
        ("Earth, Wind & Unit", "1970"),
        ("Earth", "2005"),
        ("Various", "1968"),
        ("Various", "2023"),
    ]:
        discogs.add_release(artist, "Hits", year)
    assert client.album(Sought("Earth", "Hits")).year == 2005
    assert client.album(Sought("Various Artists", "Hits", 2023)).year == 2023
    assert client.album(Sought("Various Artists", "Hits", 1999)) is None


def test_a_bad_token_is_named_but_not_shown(discogs, configured, monkeypatch):
    monkeypatch.setenv("DISCOGS_TOKEN", "wrong-secret")
    client = Services(configured(discogs=discogs.settings())).discogs
    for _ in range(2):
        with pytest.raises(ServiceDown, match="DISCOGS_TOKEN") as error:
            client.album(Sought("Unit", "Roads"))
    assert "wrong-secret" not in str(error.value)
    assert len(discogs.requests) == 1


def test_the_rate_headers_lower_a_quota_that_is_set_too_high(configured, monkeypatch):
    monkeypatch.delenv("DISCOGS_TOKEN", raising=False)
    with DiscogsStandIn(calls=10, seconds=0.5) as discogs, ThreadPoolExecutor(1) as pool:
        client = Services(configured(discogs=discogs.settings(quota_calls=1000))).discogs
        list(pool.map(lambda number: client.album(Sought("Unit", "Roads")), range(25)))
    assert discogs.breaches == 0


def test_a_quota_that_others_have_used_up_pauses_the_calls(discogs, configured):
    client = Services(configured(discogs=discogs.settings(quota_seconds=600))).discogs
    headers = {"X-Discogs-Ratelimit": 60, "X-Discogs-Ratelimit-Remaining": 1}
    discogs.script = lambda request: Response({"results": []}, headers=headers)
    client.album(Sought("Unit", "Roads"))
    with pytest.raises(ServiceDown, match="wait until"):
        client.album(Sought("Unit", "Roads"))


def test_a_dump_is_indexed_once_and_in_constant_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("linernotes.pipelines.sources.services.discogs_dumps._ROWS_PER_GROUP", 100)
    peaks = []
    for count in (500, 500, 4000):
        dump = tmp_path / f"{len(peaks)}.xml.gz"
        masters = "".join(master(number % 10, year=number % 2 * 1999) for number in range(count))
        dump.write_bytes(gzip.compress(f"<masters>{masters}</masters>".encode()))
        tracemalloc.start()
        found = find_albums(
            [dump], tmp_path / "index", [Sought("Unit", f"Album {number}") for number in (7, 8, 99)]
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]
    assert (found[0].year, found[1].year, found[2]) == (1999, None, None)
    monkeypatch.delattr("linernotes.pipelines.sources.services.discogs_dumps._write_index")
    assert find_albums([dump], tmp_path / "index", [Sought("Unit", "Album 9")])[0].genres == (
        "Folk, World, & Country",
    )


@pytest.mark.parametrize(
    ("content", "cause"), [(f"<masters>{master(1)}", "cut short"), ("<labels/>", "not a Discogs")]
)
def test_a_bad_dump_is_named_and_leaves_no_index(tmp_path, content, cause):
    (tmp_path / "dump.xml").write_text(content)
    with pytest.raises(LinernotesError, match=cause):
        find_albums([tmp_path / "dump.xml"], tmp_path / "index", [Sought("Unit", "Roads")])
    assert not list((tmp_path / "index").iterdir())


def test_only_our_stale_indexes_are_deleted(tmp_path):
    mine = [tmp_path / name for name in ("dump.xml", "notes.parquet", ".backup.20240101.partial")]
    for number in (1, 22):
        for file in mine:
            file.write_text(f"<masters>{master(number)}</masters>")
        assert find_albums(mine[:1], tmp_path, [Sought("Unit", f"Album {number}")])[0]
    assert all(file.exists() for file in mine) and len(list(tmp_path.iterdir())) == 4


@needs_shared
def test_the_recorded_search_is_parsed(discogs, client):
    discogs.script = lambda request: Response(recording("discogs_search_page1"))
    assert client.album(Sought("Kurt Vile", "Childish Prodigy")).year == 2009
    assert client.album(Sought("DJ Nemesis", "Prodigy Beat")).country == "UK"
    assert client.album(Sought("The Prodigy", "The Prodigy")).year > 1971  # not the namesake's


@needs_shared
def test_the_recorded_dumps_are_parsed(tmp_path):
    dumps = [SHARED / f"responses/discogs_dump_20200806_{kind}.xml" for kind in ("masters", "releases")]
    albums = [Sought("Vince Watson", "Moments in Time"), Sought("Persuader", "Stockholm")]
    found = find_albums(dumps, tmp_path / "index", albums)
    assert found == [
        Album("Vince Watson", ("Electronic",), ("Techno", "Tech House"), None, 2002, master="113"),
        Album("The Persuader", ("Electronic",), ("Deep House",), "Sweden", 1999, master="1660109"),
    ]
