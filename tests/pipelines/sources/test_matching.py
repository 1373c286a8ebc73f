import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linernotes.pipelines.sources.records import Track
from linernotes.pipelines.sources.services.discogs_names import album_key, credited_keys
from linernotes.pipelines.sources.services.matching import isrc_is_credible, same_recording
from tests.samples import NAMES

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
    ],
)
def test_other_versions_do_not_match(found):
    assert not same_recording(track(), found)


def test_names_that_are_all_punctuation_differ():
    assert not same_recording(track(artists=("!!!",)), track(artists=("???",)))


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
        track(title, (other,)),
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
