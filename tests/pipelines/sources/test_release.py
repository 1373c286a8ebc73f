"""The release here is invented, in the layout that the authors' code reads."""

import json

import numpy as np
import pytest

from linernotes.features.dataset.training_set import pin_training_set
from linernotes.home import Home
from linernotes.pipelines.sources.files.playntell_release import read_release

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


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("splits/val.json", '[{"playlist_id": "../../x", "caption": ""}]', "cannot be a playlist's id"),
        ("splits/val.json", '[{"playlist_id": 1, "caption": ""}]', "listed twice"),
        ("splits/val.json", '[{"playlist_id": 4}]', "0.caption"),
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
