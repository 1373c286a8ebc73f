import pytest

from linernotes.features.profiles.artist_notes import note_on
from linernotes.features.profiles.noted_artists import update_artist_notes
from tests.models.music import tracks
from tests.samples import write_jsonl


@pytest.fixture
def store(cli, configured, tmp_path):
    home = configured()
    playlists = [
        {"id": "a", "tracks": tracks(artists=["PORTISHEAD", "Miles Davis"])},
        {"id": "b", "tracks": tracks(artists=["Miles Davis", "Amber Kite"], title="Portishead Road {}")},
    ]
    cli("import", write_jsonl(tmp_path / "p.jsonl", playlists))
    return home.store


def test_the_homes_artists_have_their_notes_and_no_tag_comes_of_them(cli, store):
    cli("run", "playlist_profiles")
    note = note_on("Portishead")
    rows = cli.sql(
        "SELECT artist, genres, country, first_year, last_year, sound FROM artist_notes ORDER BY 1"
    )
    assert [row[0] for row in rows] == ["Miles Davis", "PORTISHEAD"]
    assert rows[1][1:] == (list(note.genres), "GB", note.first_year, note.last_year, note.sound)
    assert cli.sql("SELECT count(*) FROM track_tags") == [(0,)]
    before = store.layout.versions()
    update_artist_notes(store)
    assert store.layout.versions() == before


def test_a_note_goes_with_the_artists_last_track(cli, store):
    update_artist_notes(store)
    cli("delete", "--playlist", "a", "--purge")
    assert cli.sql("SELECT artist FROM artist_notes") == [("Miles Davis",)]
