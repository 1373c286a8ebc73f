"""A user's own tag encoder and model, and the page that shows all four kinds of plug-in."""

import json
import re
import sys
import tomllib
from pathlib import Path

import pytest

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs
from linernotes.features.dataset.training_set import Example
from linernotes.features.tags.embedding import embed_new_words
from linernotes.features.tags.plugin import PluginTags
from linernotes.features.text.captions import Caption
from linernotes.home import Home
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.runs.predicting import suggest_captions
from linernotes.models.runs.registry import model_code
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.sources.records import Track
from linernotes.runtime.plugins import load_plugin
from linernotes.settings.models import ModelOptions
from linernotes.warehouse.tables import DATASET, TAG_EMBEDDINGS
from tests.samples import QUICK_SCORING, add, playlist, query, write_catalogue

PAGE = (Path(__file__).parents[2] / "docs/your-code.md").read_text("utf-8")
FLAWED = """
class Words:
    def embed(self, words):
        if "jazz" in words:
            raise KeyError("no jazz")
        given = {"folk": None, "soul": [1, 2, 3], "techno": [float("nan"), 1]}
        return [given.get(word, [len(word), 1]) for word in words]

class Model:
    def caption(self, playlist, learned):
        [genre] = playlist["tags"]
        if genre == "jazz":
            raise KeyError("no jazz")
        if genre == "folk":
            return "a string"
        return {"title": f"My {genre}", "description": "All rock."}

class Unstorable(Model):
    def fit(self, examples):
        return {1, 2}

class Exits(Model):
    def fit(self, examples):
        raise SystemExit("no licence")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Writes the module `mine`, as a new process would find it."""

    def forget():
        sys.modules.pop("mine", None)
        load_plugin.cache_clear()

    def write(source):
        (tmp_path / "mine.py").write_text(source, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        forget()

    yield write
    forget()


@pytest.mark.slow
def test_the_pages_examples_run_the_whole_graph(cli, install, tmp_path):
    install("\n\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.S)))
    [settings] = re.findall(r"```toml\n(.*?)```", PAGE, re.S)
    comparison = {"models": ["mine:Favourite", "rule"], "tested_folds": 1}
    cli.configure(**tomllib.loads(settings), scoring=QUICK_SCORING, comparison=comparison)
    cli("import", write_catalogue(tmp_path / "files"))
    cli("run")
    store = Home(cli.home).store
    assert query(store, "SELECT count(*) FROM track_values WHERE name = 'brightness'") == [(9,)]
    assert cli.sql("SELECT DISTINCT basis FROM similar_tracks('rock-0', 3)") == [("audio",)]
    assert query(store, "SELECT DISTINCT len(embedding) FROM tag_embeddings") == [(26,)]
    [(run, *lineage)] = query(
        store, "SELECT run_id, audio_encoder, tag_encoder, code_version FROM training_runs"
    )
    assert [re.search(r"mine:(\w+)@", each)[1] for each in lineage] == ["Spectrum", "Letters", "Favourite"]
    assert json.loads((cli.home / "models" / run / "learned.json").read_bytes()) == {"opening": "The"}
    assert query(store, "SELECT run_id, description FROM suggested_captions") == [
        (run, "The techno we like.")
    ]
    assert {row["model"] for row in cli.json("compare")} == {"mine:Favourite", "rule"}

    cli.configure(model={"name": "linernotes"})
    assert Writer.of(Home(cli.home)).name == "linernotes"


def test_a_tag_encoder_that_fails_costs_only_that_word(configured, install, warnings):
    def embed():
        home = configured(tags={"encoder": "mine:Words"})
        with home.store.connect() as db:
            rows = embed_new_words(db, home.tag_encoder, False)
        home.store.append(TAG_EMBEDDINGS, rows)
        return dict(zip(rows["word"].to_pylist(), rows["embedding"].to_pylist(), strict=True))

    install(FLAWED)
    add(configured().store, [playlist("p", [Track("t", tags=("folk", "jazz", "rock", "soul", "techno"))])])
    assert embed() == {"folk": None, "rock": [4, 1]}
    assert re.search(
        r"mine:Words failed on 3 .*'jazz' \(KeyError.*'soul' .*3 numbers.*'techno'", warnings.text
    )
    assert embed() == {}
    install(FLAWED.replace('"jazz" in words', "False"))
    assert embed() == {"folk": None, "jazz": [4, 1], "rock": [4, 1]}


def test_a_model_that_fails_or_errs_costs_only_that_playlist(configured, install, warnings):
    install(FLAWED)
    home, genres = configured(model={"name": "mine:Model"}), ("folk", "jazz", "rock", "techno")
    for genre in genres:
        tracks = [Track(f"{genre}{n}", artists=(f"Unit {n}",), tags=(genre,)) for n in range(6)]
        add(home.store, [playlist(genre, tracks, None, title=None)])
    rows = [{"source": "files", "playlist_id": key, "dropped_reason": "no_description"} for key in genres]
    home.store.append(DATASET, DATASET.rows(rows))
    assert suggest_captions(Writer.of(home), None) == 4
    folk, jazz, rock, techno = query(
        home.store, "SELECT description, evidence FROM suggested_captions ORDER BY playlist_id"
    )
    assert rock[0] == "All rock." and "built-in" not in rock[1]
    assert "mine:Model gave no dict" in folk[1]
    assert (
        "mine:Model raised an error (KeyError: 'no jazz')" in jazz[1] and "mine:Model raised" in warnings.text
    )
    assert "was refused (rock: none of 6 tracks" in techno[1] and "rock" not in techno[0]
    assert suggest_captions(Writer.of(home), None) == 1  # the one that raised

    before = model_code("mine:Model")
    install(FLAWED + "# edited")
    assert model_code("mine:Model") != before
    assert suggest_captions(Writer.of(home), None) == 4


def test_a_call_of_exit_in_a_users_code_does_not_end_the_run(install, warnings):
    install(FLAWED.replace("KeyError", "SystemExit"))
    assert list(PluginTags("mine:Words").embed(["jazz", "rock"])) == ["rock"]
    model = CaptionModel.untrained(ModelOptions(name="mine:Model"), EncoderVersions("a", "t"), [])
    assert model.caption([PlaylistInputs(tag_counts={"jazz": 1})]) == [Caption("", "")]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Unstorable", "JSON cannot hold"),
        ("Exits", "SystemExit: no licence"),
        ("Words", "no method `caption"),
        ("Absent", "Cannot load mine:Absent"),
    ],
)
def test_a_model_that_breaks_the_contract_is_named(install, name, cause):
    install(FLAWED)
    examples = [Example(PlaylistInputs(), Caption("A", "B"), Caption("A", "B"))]
    with pytest.raises(LinernotesError, match=cause):
        CaptionModel.untrained(ModelOptions(name=f"mine:{name}"), EncoderVersions("a", "t"), examples)
