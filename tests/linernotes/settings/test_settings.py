import re

import pytest

from linernotes.settings.file import Settings, change_settings, read_settings


def test_any_command_writes_commented_default_settings_and_init_keeps_them(cli):
    cli("sql", "SELECT 1")
    file = cli.home / "linernotes.toml"
    assert read_settings(file) == Settings()
    assert "# The time budget" in file.read_text()
    cli.configure(training={"seed": 7})
    assert "with Deezer off" in cli("init").stdout
    assert read_settings(file).training.seed == 7


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[training]\nmax_minuts = 1", "Did you mean `training.max_minutes`"),
        ("[model]\nbatch_size = 1", "Did you mean `training.batch_size`"),
        ("[trainnig]", "Did you mean `training`"),
        ('[tags]\nencoder = "w2v"', "`tags.encoder`: should be music-w2v, minilm, imported"),
        ('[model]\nname = "imported:mine"', "playntell, .* or package.module:Name, not 'imported:mine'"),
        ('[audio]\ndescriptors = ["tempo"]', "should be package.module:name, not 'tempo'"),
        ("[dataset]\ntest_share = 0.9", "nothing to train on"),
        ("[training\n", "line 1"),
        ("[deezer]\nenabled = True", "line 2.*lower case"),
        ('[audio]\nweights = "C:\\Users\\me.whl"', "Windows path in single"),
        ('[audio]\nweights = "C:\\temp\\new.whl"', "`audio.weights`.*Windows path in single"),
        ("[audio]\n[Audio]", "differ only in letter case"),
    ],
)
def test_a_bad_setting_is_explained(cli, settings, cause):
    cli.home.mkdir()
    (cli.home / "linernotes.toml").write_text(settings)
    assert re.search(cause, cli.error("run"))


def test_settings_saved_on_windows_in_any_letter_case_are_read_and_changed(tmp_path):
    file = tmp_path / "linernotes.toml"
    file.write_bytes('\ufeff[Audio]\r\nEncoder = "MSD-VGG"\r\nDEVICE = "CPU"\r\n\r\n'.encode())
    assert read_settings(file) == Settings()
    change_settings(file, {"audio": {"encoder": "imported:Mine"}})
    assert read_settings(file).audio.encoder == "imported:Mine"
