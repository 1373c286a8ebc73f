import pytest

from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.claims import Support
from linernotes.models.captioners.checking.fact_check import FactCheck
from tests.models.music import ARTISTS, CALM, profile_of, tracks
from tests.samples import write_jsonl

FADO = profile_of(tracks(["fado", "1965"], values=CALM))
CHECK = FactCheck({"gale unit", "amber kite"})


def unsupported(description, profile=FADO, title="", asked=""):
    claims = CHECK.claims(Caption(title, description), profile, asked)
    return {claim.name: claim.support for claim in claims if claim.support is not Support.SUPPORTED}


@pytest.mark.parametrize(
    "description",
    [
        "Quiet fado of the '60s, with Amber Kite and Copper Owl.",
        "Amber Kite's sixties songs to soothe your soul.",
        "Fado to fall asleep to, starting with “Take 1”.",
    ],
)
def test_what_the_tracks_bear_out_passes(description):
    assert unsupported(description) == {}


@pytest.mark.parametrize(
    ("description", "claim"),
    [
        ("Late night metal.", "metal"),
        ("Trap and hip hop.", "hip-hop"),
        ("The best of the 80s.", "1980s"),
        ("Songs by Gale Unit.", "Gale Unit"),
        ("High-energy fado.", "energetic"),
        ("Fado for the gym.", "workout"),
        ("Fado, with Amber Kite's “Yesterday”.", "Yesterday"),
        ("Fado from Amber Kite, Madonna and Copper Owl.", "Madonna"),
        ("Fado ft. gale unit", "gale unit"),
    ],
)
def test_what_they_rule_out_is_refused(description, claim):
    assert unsupported(description)[claim] is Support.RULED_OUT


@pytest.mark.parametrize(
    "description",
    ["Celebrate Black History Month.", "Updated every week.", "Live from Lisbon.", "The hits of 2021."],
)
def test_what_no_track_list_shows_is_not_supported(description):
    assert set(unsupported(description).values()) == {Support.UNVERIFIED}


@pytest.mark.parametrize(
    "description",
    [
        "Fado, with a little grime.",
        "Fado and jazz.",
        "Jazz-tinged fado, with no techno.",
        "From Lagos to Zambia.",
        "Welcome to the Coffee House.",
        "The new wave of fado.",
        "Fado for fans of Madonna.",
        "Low lights, and the Air of a Sunday.",
    ],
)
def test_what_is_said_of_a_part_or_could_be_misread_is_not_refused(description):
    assert Support.RULED_OUT not in unsupported(description).values()


def test_coarse_tags_do_not_rule_out_a_narrow_genre_and_few_tags_rule_out_nothing():
    assert unsupported("Pure techno.", profile_of(tracks(["dance"]))) == {"techno": Support.UNVERIFIED}
    hardly_tagged = profile_of(tracks(["fado"], 3) + tracks(count=40, title="Other {}"))
    assert unsupported("Pure techno.", hardly_tagged) == {"techno": Support.UNVERIFIED}


def test_a_comma_parts_two_genres():
    both = profile_of(tracks(["indie rock"]) + tracks(["dance pop"], title="Other {}"))
    assert [claim.name for claim in CHECK.claims(Caption("", "Indie, pop."), both)] == ["indie", "pop"]


def test_without_tags_a_genre_is_open_and_the_users_word_settles_it():
    untagged = profile_of(tracks())
    assert unsupported("Pure jazz.", untagged) == {"jazz": Support.UNVERIFIED}
    assert unsupported("Pure jazz.", untagged, asked="Sunday Jazz") == {}
    assert unsupported("Pure jazz.", FADO, asked="Sunday Jazz") == {"jazz": Support.RULED_OUT}


def test_an_artists_name_is_no_claim_of_a_genre():
    profile = profile_of(tracks(["fado"], artists=["Metal Owl", *ARTISTS]))
    assert unsupported("With Metal Owl.", profile) == {}
    assert "Gale Unit" in unsupported("", profile, title="This Is Gale Unit")


@pytest.mark.parametrize(
    ("title", "absent"),
    [("Best of Gale Unit", ["Gale Unit"]), ("Spotlight on Gale Unit", ["Gale Unit"]), ("Best of Fado", [])],
)
def test_a_title_may_announce_an_absent_artist(title, absent):
    claims = FactCheck({"gale unit", "fado"}).claims(Caption(title, ""), FADO)
    assert [claim.name for claim in claims if claim.support is Support.RULED_OUT] == absent


def test_a_description_that_its_tracks_have_outgrown_is_listed(cli, configured, tmp_path):
    configured()
    described = {"id": "a", "title": "Mix", "description": "Fado of the 60s with Gale Unit and Amber Kite."}
    then = tracks(["fado", "1965"], artists=["Gale Unit", "Amber Kite"])
    now = tracks(["techno", "2015"], title="Loop {}")

    def issues(date, listed):
        cli(
            "import",
            write_jsonl(tmp_path / "p.jsonl", [described | {"snapshot_date": date, "tracks": listed}]),
        )
        cli("run", "caption_issues")
        return dict(cli.sql("SELECT claim, reason FROM caption_issues"))

    assert issues("2020-01-01", then) == {}
    found = issues("2021-01-01", now)
    assert found.keys() == {"fado", "1960s", "Gale Unit"}
    assert found["Gale Unit"] == "no track credits this artist"
