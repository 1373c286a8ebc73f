"""Stored models: whole or absent, checked, pinned, compared, and carried to another home."""

import hashlib
import json
import shutil
import zipfile

import pytest

from linernotes.home import Home
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.runs.integrity import damaged_models
from linernotes.models.runs.promotion import is_clearly_worse
from linernotes.models.runs.registry import share_changed
from linernotes.models.training.checkpoints import Checkpoints
from tests.cli import Cli
from tests.released.home import FROZEN, build_home
from tests.samples import write_jsonl


def states(cli):
    return {row["run_id"]: row["state"] for row in cli.json("model", "list")}


def flip(file, at):
    content = bytearray(file.read_bytes())
    content[at] ^= 1
    file.write_bytes(content)


@pytest.fixture(scope="module")
def exported(_trained_home, tmp_path_factory):
    cli, file = Cli(_trained_home), tmp_path_factory.mktemp("exported") / "model.zip"
    cli("model", "export", *states(cli), file)
    return file


@pytest.mark.slow
def test_a_stopped_retraining_never_passes_for_the_model(trained, monkeypatch):
    [run_id] = states(trained)
    folder = trained.home / "models" / run_id
    weights = (folder / "model.safetensors").stat().st_size
    shutil.rmtree(folder)
    assert states(trained) == {run_id: "gone"}
    trained("report")
    save = Checkpoints.save_state

    def save_and_stop(checkpoints, history):
        save(checkpoints, history)
        raise OSError("stopped")

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save_state", save_and_stop)
        trained.error("run", "captioner")
    assert (folder / "model.safetensors").exists() and states(trained) == {}
    assert "missing or unfinished" in trained("caption", "p0").stderr

    flip(folder / "resume.safetensors", -weights // 2)
    assert "training starts again" in trained("run", "captioner").stderr
    assert trained.sql("SELECT run_id, epochs FROM training_runs") == [(run_id, 25)]
    assert damaged_models(trained.home) == []


def test_a_flipped_bit_in_any_file_is_found(trained):
    [run_id] = states(trained)
    trained("model", "use", run_id[:5])
    files = [file for file in (trained.home / "models").rglob("*") if file.is_file()]
    assert {"current", "pinned", "SHA256SUMS", "model.safetensors"} < {file.name for file in files}
    assert len({file.stat().st_mode for file in files}) == 1  # whoever can read one can read all
    for file in files:
        for at in (0, file.stat().st_size // 2, -1):
            flip(file, at)
            assert len(damaged_models(trained.home)) == 1, (file, at)
            flip(file, at)
    assert damaged_models(trained.home) == []
    flip(trained.home / "models" / run_id / "model.safetensors", -1)
    for command in (["caption", "p0"], ["run", "captioner"], ["model", "use", run_id]):
        assert "model.safetensors does not match SHA256SUMS): delete that folder" in trained.error(*command)


def test_models_of_format_1_get_checksums_and_can_be_carried(cli, tmp_path):
    old = Cli(build_home(FROZEN[0], tmp_path / "old"))
    [(cut,)] = old.sql("SELECT run_id FROM training_runs WHERE model = 'muscaps'")
    old("model", "export", cut, tmp_path / "m.zip")
    cli("model", "import", tmp_path / "m.zip")
    assert CaptionModel.load(cli.home / "models" / cut).recipe.options.name == "muscaps"

    weights = old.home / "models" / cut / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])
    assert [cut in fault for fault in damaged_models(old.home)] == [True]
    assert {file.parent.name for file in old.home.glob("models/*/SHA256SUMS")} == states(old).keys() - {cut}


@pytest.mark.slow
def test_a_worse_model_is_held_back_until_it_is_chosen_and_a_pin_outlasts_a_run(trained):
    [good] = states(trained)
    trained.configure(training={"max_epochs": 1})
    assert "clearly worse" in trained("run", "captioner").stderr
    [poor] = states(trained).keys() - {good}
    assert states(trained) == {good: "current", poor: "held back"}
    home = Home(trained.home)
    assert share_changed(home.store, home.encoders) == 0  # or the schedule would retrain on every tick

    cider = {row["metric"]: row for row in trained.json("model", "compare", good, poor)}["cider"]
    scored = {row["run_id"]: row["test_cider"] for row in trained.json("model", "list")}
    assert cider["first"] == pytest.approx(scored[good]) and cider["second"] < cider["first"] / 2
    assert cider["p_value"] < 0.05

    trained("model", "use", poor)
    trained.configure(model={"name": "rule"})
    assert f"{poor} is pinned" in trained("run", "suggested_captions").stderr
    assert trained.sql("SELECT DISTINCT run_id FROM suggested_captions") == [(poor,)]
    trained("model", "use", "--unpin")
    trained("run", "captioner")
    assert [row["state"] for row in trained.json("model", "list")] == ["current", "kept", "kept"]
    assert "no run 'zz'" in trained.error("model", "use", "zz")


@pytest.mark.parametrize(
    ("new", "old", "worse"),
    [
        ([80, 91, 70, 79], [100, 110, 90, 100], True),
        ([20], [300], True),
        ([99, 109, 89], [100, 110, 90], False),
        ([10, 150, 60], [100, 50, 110], False),
        ([0, 1], [6, 0], False),
    ],
)
def test_only_a_clear_loss_counts(new, old, worse):
    assert is_clearly_worse(new, old) is worse


def test_an_imported_model_captions_in_an_empty_home_as_at_home(_trained_home, exported, cli, tmp_path):
    tracks = [{"title": "New", "artists": ["Eve"], "tags": ["jazz"]}]
    request = write_jsonl(tmp_path / "new.jsonl", [{"id": "new", "tracks": tracks}])
    for _ in range(2):
        cli("model", "import", exported)
    assert states(cli) == states(Cli(_trained_home))
    assert cli.json("caption", request, "-n", 2) == Cli(_trained_home).json("caption", request, "-n", 2)
    cli("report")
    assert "trained in another home" in (cli.home / "reports/report.html").read_text(encoding="utf-8")


def edited(name, change):
    def edit(files):
        files[name] = json.dumps(change(json.loads(files[name]))).encode()
        parts = sorted(files.keys() - {"RUN.json", "SHA256SUMS"})
        files["SHA256SUMS"] = "".join(f"{hashlib.sha256(files[n]).hexdigest()}  {n}\n" for n in parts)

    return edit


def test_a_bad_file_is_refused_and_stores_nothing(exported, cli, tmp_path):
    cases = {
        "no part of a model": lambda files: files.update({"../outside.json": b"{}"}),
        "pytorch_model.bin": lambda files: files.update({"pytorch_model.bin": b""}),
        "lacks SHA256SUMS": lambda files: files.pop("SHA256SUMS"),
        "does not match": lambda files: files.update({"config.json": b"{}"}),
        "RUN.json is damaged": edited("RUN.json", lambda run: run | {"run_id": "../outside"}),
        "needs the code mine:Own": edited(
            "linernotes.json", lambda old: old | {"options": {"name": "mine:Own"}}
        ),
        "'auto_map' names code": edited("config.json", lambda old: old | {"auto_map": {"AutoConfig": "a.B"}}),
        "state_dict": edited("config.json", lambda old: old | {"n_layer": 3}),
    }
    bad = tmp_path / "bad.zip"
    for cause, edit in cases.items():
        with zipfile.ZipFile(exported) as good, zipfile.ZipFile(bad, "w") as archive:
            edit(files := {name: good.read(name) for name in good.namelist()})
            for name, content in files.items():
                archive.writestr(name, content)
        assert cause in cli.error("model", "import", bad)
    bad.write_bytes(exported.read_bytes()[:-100])
    assert "damaged" in cli.error("model", "import", bad)
    assert states(cli) == {} and not list((cli.home / "models").iterdir())
