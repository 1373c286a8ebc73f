import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.matching import hard_cases, real_spellings
from linernotes.pipelines.sources.records import Album, Track
from linernotes.pipelines.sources.services.discogs_names import Sought, album_key, credited_keys
from linernotes.pipelines.sources.services.matching import isrc_is_credible, same_recording
from tests.samples import NAMES, needs_shared

NAME = st.sampled_from(NAMES)
EDITION = st.sampled_from(["", " (Remastered 2011)", " - Radio Edit", " (feat. P!nk)", " [Deluxe Edition]"])
OTHER_VERSION = st.sampled_from([" (Live)", " - Karaoke Version", " (AC/DC Remix)", " [Part 2]"])


def track(title="Neon", artists=("Beyoncé",), seconds=200, album="Roads"):
    return Track(title=title, artists=artists, duration_ms=seconds and 1000 * seconds, album=album)


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (track(), track("NEON", ("Beyonce",), 202)),
        (track("Neon - 2011 Remaster"), track("Neon (Remastered 2011)")),
        (track("Neon (feat. Guest) - Radio Edit"), track("Neon ft. Guest")),
        (track("Neon - Unit Remix"), track("Neon (Unit Remix)")),
        (track("Neon - Live"), track("Neon (Live)", album="Live at the Hall")),
        (track("Live Forever"), track("Live Forever", album="Live Forever")),
        (track("(Don't) Stop"), track("(Don’t) Stop")),
        (track(artists=("Eve", "P!nk")), track(artists=("P!nk",))),
        (track(seconds=None), track()),
        (track("Neon - 2012 - Remaster"), track()),
        (track('Neon - From "Roads - The Film"'), track("Neon (avec Guest)")),
        (track("Neon, Pt. 2"), track("Neon (Part II)")),
        (track("Neon (The Glow Song)"), track(album=None)),
        (track("Neon - Acoustic"), track("Neon (Acoustic Version)")),
        (track(artists=("P!nk & Eve",), album=None), track(artists=("Pink",))),
        (track(artists=("The Unit Quartet",)), track(artists=("Unit",), album=None)),
        (track(album=None), track(album="Born to Live")),
        (track("(Sittin' On) The Dock"), track("Sittin' on the Dock")),
        (track("Rock 'n' Neon", seconds=None), track("Rock & Neon")),
        (track("Neon (Official Video)", ("Beyoncé - Topic",), None, None), track()),
        (track(artists=("Old Name",)), track(artists=("Renamed",))),
    ],
)
def test_spellings_of_one_recording_match(wanted, found):
    assert same_recording(wanted, found)


@pytest.mark.parametrize(
    "found",
    [
        track("Neon (Live)"),
        track("Neon - Live / Remastered"),
        track(album="Live at the Hall"),
        track("Neon (Karaoke Version)"),
        track(album="Karaoke Hits"),
        track("Neon (Unit Remix)"),
        track("Neon (Part 2 Remastered)"),
        track("Neon (Re-Recorded / Remastered)"),
        track("Neon - From the Hall 1986"),
        track(album="Live 1975-85"),
        track(album="Jazz (Instrumentals)"),
        track("Neon Lights"),
        track(artists=("Beyoncé Tribute Band",)),
        track(seconds=230),
        track("Neon (Unit's Version)"),
        track("Neon - Korean Version"),
        track(album="Roads (Unit's Version)"),
        track("Neon - Sped Up"),
        track("Neon (Spanish)"),
        track("Neon (Backing Track)"),
        track("Neon (Vocals Only)"),
        track("Neon (8D Audio)"),
        track("Neon (with the Oslo Philharmonic)", seconds=None, album=None),
        track(seconds=None, album="Roads (Remixes)"),
        track(seconds=None, album="At the Hall"),
        track(artists=("Beyoncé Jr.",), album=None),
        track(artists=("The Beyoncé Show",)),
        track("Neon - Extended Mix"),
        track("Neon (The Glow Song)", seconds=None, album=None),
        track(artists=("Somebody Else",), album="Neon"),
    ],
)
def test_other_versions_do_not_match(found):
    assert not same_recording(track(), found)


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (track("Neon (Unit Remix)"), track("Neon (Eve Remix)")),
        (track("Neon (feat. Eve)"), track("Neon (feat. Unit)")),
        (track("Neon - Live in Oslo"), track("Neon - Live in Rome")),
        (track(album="Live at the Hall", seconds=None), track()),
        (track("Largo", album="Sonata 1"), track("Largo", album="Sonata 2")),
        (track("Suite No. 1", ("Bach", "Eve"), album="A"), track("Suite No. 1", ("Bach",), album="B")),
        (track("Suite No. 1"), track("Suite No. 2")),
        (track("Waltz in A Minor"), track("Waltz in B Minor")),
    ],
)
def test_other_recordings_of_one_song_do_not_match(wanted, found):
    assert not same_recording(wanted, found)


@needs_shared
def test_the_real_spellings_and_the_hard_cases():
    pairs = [found[:2] for found in real_spellings().values() if len(found) > 1]
    assert sum(same_recording(*pair) for pair in pairs) >= 0.85 * len(pairs)
    assert [case for case in hard_cases() if same_recording(*case[:2]) != case[2]] == []


def test_an_albums_forms_share_a_key_and_the_year_tells_namesakes_apart():
    assert album_key("Unit", "Roads") in credited_keys("Unit", "Roads / Neon") & credited_keys(
        "Unit", "Roads EP"
    )
    assert album_key("Unit", "Maze (Original Soundtrack)") in credited_keys(
        "Unit", "Maze (Music From The Motion Picture)"
    )
    assert album_key("Unit", "Roads (Live)") not in credited_keys("Unit", "Roads")
    first, reissue, second = (
        Album("Unit", year=year, master=master) for year, master in ((1994, "1"), (2004, "1"), (2008, "2"))
    )
    found = [
        Sought("Unit", "Unit", year).best_of([second, reissue, first])
        for year in (2008, 2004, 2000, 2020, None)
    ]
    assert found == [second, first, first, None, first]


def test_names_that_are_all_punctuation_differ():
    assert not same_recording(track(artists=("!!!",)), track(artists=("???",), album=None))


def test_an_isrc_is_believed_only_if_the_rest_agrees():
    assert isrc_is_credible(track(), track(artists=("ビヨンセ",)))
    assert isrc_is_credible(track(), track("ネオン"))
    assert isrc_is_credible(Track(isrc="X"), track())
    assert not isrc_is_credible(track(), track("Another Song", ("Other",)))
    assert not isrc_is_credible(track(), track("Another Song", seconds=205))
    assert not isrc_is_credible(track(), track(artists=("Other",), seconds=208))
    assert not isrc_is_credible(track(), track("Neon (Karaoke Version)"))


@given(NAME, NAME, EDITION, EDITION, st.integers(-3, 3))
def test_any_name_matches_itself_in_another_spelling_and_edition(artist, title, ours, theirs, gap):
    respelled = (unicodedata.normalize("NFD", artist).upper(),)
    pair = track(title + ours, (artist,)), track(title.lower() + theirs, respelled, 200 + gap)
    assert same_recording(*pair) and same_recording(*reversed(pair))


@given(st.permutations(NAMES), EDITION, OTHER_VERSION)
def test_another_artist_title_or_version_never_matches(names, edition, version):
    artist, title, other, *_ = names
    for found in (
        track(title, (other,), album="Other"),
        track(other, (artist,)),
        track(title + version + edition, (artist,)),
    ):
        assert not same_recording(track(title + edition, (artist,)), found)


@given(st.permutations(NAMES), st.sampled_from(["{}", "{} (2)", "{}*", "{} & Guest", "Guest Feat. {}"]))
def test_a_discogs_credit_is_found_by_its_artist_alone(names, credit):
    artist, title, other, *_ = names
    keys = credited_keys(credit.format(artist), title)
    assert album_key(artist, f"{title} (Deluxe)") in keys and album_key(other, title) not in keys


@given(st.text(min_size=1), st.text())
def test_every_titled_track_is_its_own_recording(title, artist):
    assert same_recording(track(title, (artist,)), track(title, (artist,)))
