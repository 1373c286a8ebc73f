import json
import re
import subprocess

import pytest

from linernotes import Captioner, LinernotesError
from linernotes.models.captioners.interface import CaptionModel
from tests.models.music import tracks
from tests.samples import SHARED, needs_shared, write_jsonl

TEN = SHARED.parent / "cases" / "ten-playlists"
NAMES = [
    "grunge|90s alt-rock",
    "reggaeton",
    "baroque",
    "chanson",
    "christmas",
    "lullabies|little ones",
    "afrobeats",
    "bollywood",
    "metal",
    "lo-fi",
]


def test_it_captions_without_a_home(tmp_path, monkeypatch):
    monkeypatch.setenv("LINERNOTES_HOME", str(tmp_path / "absent"))
    captions = Captioner().caption(tracks(["fado"]), n=3, hint="for a slow dinner")
    assert len(set(captions)) == 3
    assert "fado" in f"{captions[0].title} {captions[0].description}".lower()
    assert "for a slow dinner" in captions[0].description
    assert not (tmp_path / "absent").exists()


def test_it_loads_once_and_knows_the_homes_tags(cli, configured, tmp_path, monkeypatch):
    configured()
    (tmp_path / "tags.csv").write_text("artist,tag\nAmber Kite,fado\nCopper Owl,fado\nElm Static,fado\n")
    cli("import", "--tags", tmp_path / "tags.csv")
    captioner = Captioner(cli.home)
    for name in ("load", "untrained"):
        monkeypatch.setattr(CaptionModel, name, None)
    [caption] = captioner.caption(tracks(artists=["Amber Kite", "Copper Owl", "Elm Static"]), title="Lisbon")
    assert caption.title == "Lisbon"
    assert "fado" in caption.description.lower()


@pytest.mark.parametrize(
    ("listed", "wishes", "cause"),
    [
        ([], {}, "no tracks"),
        (["Amber Kite - Take 1"], {}, "a track should be"),
        ([{"artist": "Amber Kite"}], {}, "no id, title"),
        (tracks(), {"n": 0}, "1 to 20"),
        (tracks(), {"hint": "x" * 301}, "longer than 300"),
    ],
)
def test_a_bad_request_names_its_cause(tmp_path, listed, wishes, cause):
    with pytest.raises(LinernotesError, match=cause):
        Captioner(tmp_path).caption(listed, **wishes)


def test_a_list_is_read_from_standard_input(cli):
    pasted = "".join(
        f"{at + 1}. {track['artists'][0]} - Christmas Song {at}\n" for at, track in enumerate(tracks())
    )
    process = cli.spawn("caption", "-", "--format", "json", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    [row] = json.loads(process.communicate(pasted)[0])
    assert "Christmas" in row["title"] + row["description"]
    assert "Amber Kite" in row["evidence"]


def test_a_suggestion_keeps_its_title_and_a_test_prediction_never_sees_one(cli, configured, tmp_path):
    configured()
    playlists = [
        {
            "id": f"p{at}",
            "title": f"Xylo{at} Workout",
            "description": "Songs.",
            "tracks": tracks(["fado"], title=f"{at} {{}}"),
        }
        for at in range(30)
    ]
    playlists += [{"id": "own", "title": "Gym Fado", "tracks": tracks(["fado"])}]
    playlists += [{"id": name, "title": "Twin", "tracks": tracks(["fado"])} for name in ("one", "two")]
    cli("import", write_jsonl(tmp_path / "p.jsonl", playlists))
    cli("run", "predictions", "suggested_captions")
    suggested = {row["playlist_id"]: row for row in cli.json("sql", "FROM suggested_captions")}
    assert suggested["own"]["title"] == "Gym Fado"
    assert "workout:" in suggested["own"]["evidence"] and re.search(
        "(?i)work|gym|train", suggested["own"]["description"]
    )
    assert len({"Twin", suggested["one"]["title"], suggested["two"]["title"]}) == 3
    predicted = [text for (text,) in cli.sql("SELECT prediction FROM predictions")]
    assert predicted
    assert not [text for text in predicted if "Xylo" in text]


@needs_shared
def test_ten_playlists_get_captions_that_name_their_music(cli):
    rows = cli.json("caption", TEN / "tagged.jsonl")
    for name, row in zip(NAMES, rows, strict=True):
        assert re.search(name, f"{row['title']} {row['description']}".lower())
    [bare] = cli.json("caption", TEN / "pasted.txt")
    assert re.search(NAMES[0], bare["description"]) and "by the notes" in bare["evidence"]
