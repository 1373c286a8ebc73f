"""The release here is invented, in the layout that the authors' code reads."""

import json

import numpy as np
import pytest

from linernotes.features.dataset.stored import update_dataset
from linernotes.features.dataset.training_set import pin_training_set
from linernotes.home import Home
from linernotes.pipelines.report.paper import PAPER, paper_rows
from linernotes.pipelines.sources.files.playntell_release import read_release
from linernotes.pipelines.sources.records import Track
from linernotes.settings.model_kinds import KINDS
from tests.samples import add, playlist

SPLITS = {
    "curated-deezer": {"train": [1, 2, 3], "val": [4, 5], "test": [6, 7]},
    "curated-spotify": {"train": ["a"], "test": ["b"]},
}


@pytest.fixture
def release(tmp_path):
    random = np.random.default_rng(0)
    for name, splits in SPLITS.items():
        folder = tmp_path / "release" / name
        for part in ("splits", "playlists_audio_embedding", "playlists_tags_embedding"):
            (folder / part).mkdir(parents=True)
        ids = [playlist_id for listed in splits.values() for playlist_id in listed]
        for split, listed in splits.items():
            rows = [
                {"playlist_id": key, "caption": f"<title> mix {key} <description> the best of eve"}
                for key in listed
            ]
            (folder / f"splits/{split}.json").write_text(json.dumps(rows))
        counts = [{"artist": "Zed", "count": 3}, {"artist": "Eve", "count": 1}]
        (folder / "playlist2artists.json").write_text(json.dumps(dict.fromkeys(ids, counts)))
        (folder / "playlist2tags.json").write_text(json.dumps({key: ["rock", "uk", "zzyzx"] for key in ids}))
        for key in ids:
            np.save(
                folder / f"playlists_audio_embedding/{key}.npy",
                np.vstack([random.random((3, 256)), np.zeros(256)]),
            )
            np.save(folder / f"playlists_tags_embedding/{key}.npy", random.random((2, 300)))
    return tmp_path / "release"


@pytest.mark.slow
def test_one_import_reruns_the_paper_on_its_own_splits_and_vectors(cli, release, quick_settings):
    cli.configure(
        model=quick_settings["model"], scoring=quick_settings["scoring"], training={"max_epochs": 1}
    )
    cli("import", release)
    cli("run")
    assert cli.sql(
        "SELECT string_agg(playlist_id, '' ORDER BY playlist_id), split, test_set FROM dataset GROUP "
        "BY ALL ORDER BY 1"
    ) == [
        ("123", "train", None),
        ("45", "validation", None),
        ("67", "test", "internal"),
        ("ab", "test", "external"),
    ]
    assert cli.sql("SELECT DISTINCT test_set FROM scores ORDER BY 1") == [("external",), ("internal",)]

    home = Home(cli.home)
    example = pin_training_set(home.store, home.encoders, home.settings.dataset).examples(
        home.store, ["audio", "tags", "artists"]
    )[0][0]
    for name, given, rows in [("audio", example.inputs.audio, 3), ("tags", example.inputs.tags, 2)]:
        released = np.load(release / f"curated-deezer/playlists_{name}_embedding/1.npy")[:rows].astype(
            np.float32
        )
        assert sorted(given.tolist()) == sorted(released.tolist())
    assert example.inputs.artists[0, :3].tolist() == [0.75, 0.25, 0]
    assert example.masked_caption.description == "the best of artist2"


def test_compare_prints_the_papers_figures_for_the_release_alone(cli, release, monkeypatch):
    cli.configure(scoring={"meteor": False, "bertscore_model": ""}, comparison={"models": ["nn", "rule"]})
    cli("import", release)
    # The seam: the sizes by which the release is recognised become those of this small one.
    real_sizes = PAPER["playlists"]
    monkeypatch.setitem(PAPER, "playlists", {"curated-deezer": 7, "curated-spotify": 2})
    result = cli("compare", "--format", "json")
    assert "markers = true" in result.stderr
    rows = {(row["test_set"], row["model"], row["metric"]): row for row in json.loads(result.stdout)}
    [(ours,)] = cli.sql("""SELECT value FROM comparison_scores
        WHERE (test_set, subset, part, model, metric) = ('internal', 'all', 'full', 'nn', 'rouge_l')""")
    assert (rows["internal", "nn", "rouge_l"]["paper"], rows["internal", "nn", "rouge_l"]["value"]) == (
        17.4,
        ours,
    )
    assert rows["external", "nn", "cider"]["paper"] == 4.2
    assert rows["internal", "rule", "cider"]["paper"] is None
    assert rows["internal", "nn", "meteor"]["value"] is None

    assert cli.sql("SELECT DISTINCT fold, n_train FROM comparison_runs") == [(1, 3)]
    tested = "SELECT DISTINCT playlist_id FROM comparison_predictions ORDER BY 1"
    assert cli.sql(tested) == [("6",), ("7",), ("a",), ("b",)]

    home = Home(cli.home)
    with monkeypatch.context() as patch, home.store.connect() as db:
        patch.setitem(PAPER, "playlists", real_sizes)
        assert paper_rows(db) == []
    add(home.store, [playlist("own", [Track("own")])])
    with home.store.connect(update_dataset(home.store, home.settings.dataset)) as db:
        assert paper_rows(db) == []


def test_the_papers_figures_are_of_models_that_we_have():
    assert (
        PAPER["internal"].keys() == PAPER["external"].keys() == KINDS.keys() - {"linernotes", "llm", "rule"}
    )


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("splits/val.json", '[{"playlist_id": "../../x", "caption": ""}]', "cannot be a playlist's id"),
        ("splits/val.json", '[{"playlist_id": 1, "caption": ""}]', "listed twice"),
        ("splits/val.json", '[{"playlist_id": 4}]', "0.caption"),
        ("splits/val.json", '[{"playlist_id": ', "Invalid JSON"),
        ("playlists_audio_embedding/6.npy", "not an array", "6.npy is not an array"),
    ],
)
def test_a_damaged_release_changes_nothing(cli, release, file, content, cause):
    (release / "curated-deezer" / file).write_text(content)
    assert cause in cli.error("import", release)
    assert Home(cli.home).store.layout.versions() == {}


def test_the_archives_top_folder_is_accepted(release, tmp_path):
    (top := tmp_path / "playntell_data_and_model").mkdir()
    release.rename(top / "playntell_datasets")
    assert len(list(read_release(top))) == 9
