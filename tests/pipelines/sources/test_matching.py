import pytest

from pipelines.sources.matching import isrc_is_credible, same_recording
from pipelines.sources.records import Track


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
