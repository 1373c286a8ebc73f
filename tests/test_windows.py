"""What Windows does otherwise, as far as it can be simulated."""

import _pyio
import json
import sys
from pathlib import Path

import duckdb
import psutil
import pytest

from linernotes import FeatureStore, LinernotesError
from linernotes.cli.commands import ui
from linernotes.features.online import index
from linernotes.home import Home
from linernotes.runtime.atomic import write_atomically
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS
from tests.samples import add, playlist, query_published


def test_line_ends_are_written_as_given(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("io.open", _pyio.open)  # this one follows os.linesep
        patch.setattr("os.linesep", "\r\n")
        write_atomically(tmp_path / "sums", "one\ntwo\n")
    assert (tmp_path / "sums").read_bytes() == b"one\ntwo\n"


def test_a_database_that_a_client_holds_catches_up_when_it_is_closed(store, monkeypatch, warnings):
    held, replace = store.publish(), Path.replace

    def unless_held(scratch, target):
        if target == held:
            raise PermissionError(13, "Access is denied")
        return replace(scratch, target)

    add(store, [playlist("p")])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", unless_held)
        assert query_published(store, "SELECT playlist_id FROM playlists") == [("p",)]
        assert "close any program" in warnings.text
        with pytest.raises(LinernotesError, match="close any program"):
            store.publish(force=True)
    assert store.publish() == held
    with duckdb.connect(held, read_only=True) as db:
        assert db.sql("SELECT playlist_id FROM playlists").fetchall() == [("p",)]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's list of mapped files")
@pytest.mark.parametrize("maps", [True, False])
def test_a_reader_holds_no_file_of_an_index(tmp_path, monkeypatch, maps):
    monkeypatch.setattr(index, "_MAPS_FILES", maps)
    home = Home(tmp_path)
    add(home.store, [playlist("p")])
    row = {"track_id": "t0", "encoder_version": home.encoders.audio, "dimensions": 2, "embedding": [1, 2]}
    home.store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows([row]))
    features, process = FeatureStore(tmp_path), psutil.Process()
    assert features.playlist_features(["p"])["audio"].to_pylist() == [[[1, 2]]]
    held = [each.path for each in (*process.memory_maps(), *process.open_files())]
    assert any(path.startswith(str(home.path / "indexes")) for path in held) == maps


def test_ui_passes_arguments_with_spaces_and_waits(monkeypatch, capfd):
    program = "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(3)"
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="3"):
        patch.setattr("sys.platform", "win32")
        patch.setattr("signal.signal", lambda *_: None)
        patch.delattr("os.execve")
        ui._hand_over([sys.executable, "-c", program, "My Music"], {})
    assert json.loads(capfd.readouterr().out) == ["My Music"]
