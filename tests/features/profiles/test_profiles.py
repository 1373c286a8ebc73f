import av
import pytest

from linernotes.features.profiles.stored import compute_profiles
from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.pipelines.sources.files.playlist_tables import read_playlist_table
from tests.models.music import CALM, LOUD, profile_of, tracks
from tests.samples import add, tone, write_jsonl


@pytest.mark.parametrize(
    ("tags", "leads"),
    [
        (["pop", "fado", "seen live"], ["fado"]),
        (["Rock", "Grunge", "my favourites"], ["grunge"]),
        (["Hip Hop"], ["hip-hop"]),
        (["pirate metal"], ["pirate metal"]),
        (["mugham"], ["mugham"]),
        (["seen live", "awesome", "albums I own"], []),
        ([], []),
    ],
)
def test_the_telling_genre_leads(tags, leads):
    assert profile_of(tracks(tags)).lead_genres == leads


def test_a_fact_is_weighed_by_the_tracks_behind_it():
    profile = profile_of(tracks(["fado"], 9) + tracks(["techno"], 1) + tracks([], 10))
    fado = profile.fact("genres", "fado")
    assert (fado.tracks, fado.known, fado.share, profile.n_tracks) == (9, 10, 0.9, 20)
    assert profile.lead_genres == ["fado"]


def test_two_tagged_tracks_do_not_speak_for_forty():
    assert profile_of(tracks(["fado"], 2) + tracks([], 38)).lead_genres == []


def test_two_genres_lead_if_they_share_the_tracks():
    assert profile_of(tracks(["jazz"], 7) + tracks(["techno"], 5)).lead_genres == ["jazz", "techno"]


@pytest.mark.parametrize(
    ("counted", "leads"),
    [
        ({"synthwave": 12, "electronic": 4, "fado": 4}, ["synthwave"]),
        ({"cool jazz, bebop, hard bop": 20}, ["jazz"]),
        ({"soft rock": 10, "soft rock, pop": 10}, ["soft rock"]),
        ({"hip hop": 12, "rnb": 8}, ["hip-hop", "R&B"]),
        ({"pop, indie": 16, "pop": 4}, ["pop"]),
    ],
)
def test_a_genre_leads_alone_only_if_it_stands_out(counted, leads):
    listed = [track for tags, count in counted.items() for track in tracks(tags.split(", "), count)]
    assert profile_of(listed).lead_genres == leads


def test_a_dozen_tagged_tracks_speak_for_a_hundred():
    assert profile_of(tracks(["fado"], 12) + tracks([], 88)).lead_genres == ["fado"]


def test_a_reissues_year_is_not_the_musics():
    assert profile_of(tracks(["1984"])).share("decades", "1980s") == 1
    assert not profile_of(tracks(["2011"], title="Take {} - 2011 Remaster")).decades


@pytest.mark.parametrize(
    "fields",
    [
        {"album": "Sixty Smashes of the '70s"},
        {"album": "Les Années 80"},
        {"album": "Sides 1961-1971"},
        {"album": "Grandes Éxitos"},
        {"album": "Glitter", "album_artist": "Various Artists"},
        {"album": "Glitter", "album_artist": "Verschiedene Interpreten"},
    ],
)
def test_a_compilations_year_is_not_the_musics(fields):
    assert not profile_of(tracks(["2013"], **fields)).decades
    assert profile_of(tracks(["2013", "70s"], **fields)).share("decades", "1970s") == 1


def test_a_year_long_after_an_artists_peak_is_a_reissues():
    [decade] = profile_of(tracks(["2013"], artists=["Otis Redding"])).decades
    assert (decade.name, decade.basis) == ("1960s", "notes")
    assert profile_of(tracks(["1970"], artists=["Otis Redding"])).share("decades", "1970s") == 1
    assert profile_of(tracks(["2013"], title="Essential {}", album="Glitter")).share("decades", "2010s") == 1


@pytest.mark.parametrize(
    ("names", "genre"),
    [
        ("Classique|Classical|Klassik|Música clásica|クラシック|Классическая музыка", "classical"),
        ("Bandes originales de films|Colonne sonore|Filmmusik", "film music"),
        ("Rock progressif|Rock progresivo|Rock progressif français", "progressive rock"),
    ],
)
def test_a_genre_is_one_in_every_language(names, genre):
    profile = profile_of([track for name in names.split("|") for track in tracks([name], 4)])
    assert profile.lead_genres == [genre]
    assert {(fact.name, fact.share) for fact in profile.genres} == {
        (each, 1) for each in vocabulary().lineage(genre)
    }


def test_a_track_with_only_a_year_is_not_tagged():
    assert profile_of(tracks(["calm"], 4) + tracks(["1999"], 8)).fact("feel", "calm").known == 4


def test_themes_come_from_track_and_album_titles():
    assert profile_of(tracks(album="A Quiet Christmas")).share("themes", "Christmas") == 1
    assert profile_of(tracks(title="Rain Sounds {}")).lead_genres == ["nature sounds"]
    assert not profile_of(tracks(title="Rainbow {}")).themes


def test_one_christmas_album_does_not_colour_an_artist():
    assert not profile_of(tracks(["christmas"]), whose="artist").themes


def test_measured_values_hold_over_tags():
    assert profile_of(tracks(["calm"])).share("feel", "calm") == 1
    assert profile_of(tracks(["calm"], values=LOUD)).share("feel", "calm") == 0
    assert profile_of(tracks(values=CALM)).fact("feel", "calm").basis == "values"


def test_stored_profiles_follow_tags_and_values_and_nothing_else_is_counted_again(cli, configured, tmp_path):
    configured()
    fado = [track | {"id": f"f{at}"} for at, track in enumerate(tracks(["1962"]))]
    other = tracks(["techno"], artists=["Gale Unit"])
    cli(
        "import",
        write_jsonl(tmp_path / "p.jsonl", [{"id": "a", "tracks": fado}, {"id": "b", "tracks": other}]),
    )

    def profiled():
        [row] = [row for row in cli.json("run", "playlist_profiles") if row["asset"] == "playlist_profiles"]
        return row["details"]

    assert "=2" in profiled()
    assert "=0" in profiled()
    (tmp_path / "tags.csv").write_text("track_id,tag\n" + "".join(f"f{at},Fado\n" for at in range(12)))
    (tmp_path / "values.csv").write_text(
        "track_id,energy,bpm\n" + "".join(f"f{at},0.1,80\n" for at in range(12))
    )
    cli("import", "--tags", tmp_path / "tags.csv", "--values", tmp_path / "values.csv")
    assert "=1" in profiled()
    query = """SELECT lead_genres[1], decades[1].name, feel[1].name, tempo
        FROM playlist_profiles ORDER BY playlist_id"""
    assert cli.sql(query) == [("fado", "1960s", "calm", 80), ("techno", None, "energetic", None)]


def test_original_years_and_compilations_are_read_from_files(store, tmp_path):
    def profile_from(path):
        add(store, [each for _, each in read_playlist_table(path)])
        with store.connect() as db:
            return compute_profiles(db, "playlists")["files", path.stem]

    for name, own in (("a.flac", "ORIGINALDATE"), ("b.mp3", "TDOR"), ("c.flac", "compilation")):
        with av.open(tmp_path / name, "w") as file:
            file.metadata.update({"date": "2013", own: "1" if own == "compilation" else "1966-05-01"})
            stream = file.add_stream(name.partition(".")[2], 16_000)
            frame = av.AudioFrame.from_ndarray(tone(0.5)[None], "flt", "mono")
            frame.sample_rate = 16_000
            file.mux([*stream.encode(frame), *stream.encode()])
    (tmp_path / "mix.csv").write_text(
        "title,artist,year,Original Year,Album Artist,location\n"
        + "".join(f"{name},,,,,{name}\n" for name in ("a.flac", "b.mp3", "c.flac"))
        + "Four,Uma Reed,2013,1968,,\nFive,Jo Wren,2013,,Various Artists,\n"
    )
    [decade] = profile_from(tmp_path / "mix.csv").decades
    assert (decade.name, decade.tracks, decade.known) == ("1960s", 3, 3)
