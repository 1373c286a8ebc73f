import pytest

from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.fact_check import FactCheck, Verdict
from tests.models.music import ARTISTS, CALM, profile_of, tracks
from tests.samples import write_jsonl

FADO = profile_of(tracks(["fado", "1965"], values=CALM))
CHECK = FactCheck({"gale unit", "amber kite"})


def unsupported(description, profile=FADO, title="", asked=""):
    claims = CHECK.claims(Caption(title, description), profile, asked)
    return {claim.name: claim.verdict for claim in claims if claim.verdict is not Verdict.SUPPORTED}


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
    ],
)
def test_what_they_rule_out_is_contradicted(description, claim):
    assert unsupported(description)[claim] is Verdict.CONTRADICTED


@pytest.mark.parametrize(
    "description",
    ["Celebrate Black History Month.", "Updated every week.", "Live from Lisbon.", "The hits of 2021."],
)
def test_what_no_track_list_shows_is_not_supported(description):
    assert set(unsupported(description).values()) == {Verdict.UNKNOWN}


def test_without_tags_a_genre_is_open_and_the_users_word_settles_it():
    untagged = profile_of(tracks())
    assert unsupported("Some jazz.", untagged) == {"jazz": Verdict.UNKNOWN}
    assert unsupported("Some jazz.", untagged, asked="Sunday Jazz") == {}
    assert unsupported("Some jazz.", FADO, asked="Sunday Jazz") == {"jazz": Verdict.CONTRADICTED}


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
    assert [claim.name for claim in claims if claim.verdict is Verdict.CONTRADICTED] == absent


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
