import gc
import json
import logging
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from linernotes.home import Home
from linernotes.pipelines.sources.services.quota import Quota
from linernotes.pipelines.sources.services.spotify import Spotify
from linernotes.settings.services import NetworkOptions, SpotifyOptions
from linernotes.warehouse.store import Store
from tests.cli import Cli
from tests.samples import QUICK_NETWORK, QUICK_SCORING, write_catalogue
from tests.standins.deezer import DeezerStandIn
from tests.standins.discogs import TOKEN, DiscogsStandIn
from tests.standins.server import StandIn
from tests.standins.spotify import CLIENT_ID, CLIENT_SECRET, SpotifyStandIn
from tests.tiny_models import write_tiny_bert, write_tiny_gpt2

gc.set_threshold(50_000)  # as the command line does
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _isolated_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("LINERNOTES_HOME", "LINERNOTES_WEBHOOK_URL", "DISCOGS_TOKEN"):
            patch.delenv(name, raising=False)
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)  # some name a container's metadata address, or a role
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("LINERNOTES_MUSIC_W2V", "/no/such/music-w2v.npy")
        yield


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "home")


@pytest.fixture(scope="session")
def tiny_gpt2(tmp_path_factory):
    return write_tiny_gpt2(tmp_path_factory.mktemp("tiny-gpt2"))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return write_tiny_bert(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="session")
def quick_settings(tiny_gpt2):
    return {
        "tags": {"encoder": "minilm"},
        "scoring": QUICK_SCORING,
        "model": {"name": "playntell", "decoder": str(tiny_gpt2), "max_caption_tokens": 16},
        "training": {"max_epochs": 25, "learning_rate": 0.005, "batch_size": 6},
    }


@pytest.fixture(scope="session")
def _trained_home(tmp_path_factory, quick_settings, worker_id):
    """Made by the first worker that needs it, for all."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "trained"
    cli = Cli(folder / "home")
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "done").exists():
            cli.configure(**quick_settings)
            cli("import", write_catalogue(folder))
            cli("run")
            (folder / "done").touch()
    return cli.home


@pytest.fixture
def trained(_trained_home, tmp_path):
    """A copy of a home in which the whole graph has run."""
    return Cli(shutil.copytree(_trained_home, tmp_path / "copied"))


@pytest.fixture
def deezer():
    with DeezerStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def spotify(monkeypatch, tmp_path):
    """With a user who has logged in."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("SPOTIPY_CLIENT_ID", CLIENT_ID)
    monkeypatch.setenv("SPOTIPY_CLIENT_SECRET", CLIENT_SECRET)
    with SpotifyStandIn() as stand_in:
        quota = Quota(tmp_path / "login-quota.json", 100, 1)
        stand_in.log_in(Spotify(SpotifyOptions(**stand_in.settings()), NetworkOptions(), quota))
        stand_in.requests.clear()
        yield stand_in


@pytest.fixture
def discogs(monkeypatch):
    monkeypatch.setenv("DISCOGS_TOKEN", TOKEN)
    with DiscogsStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def bystander():
    """Another server, such as a webhook or a host that must never be called."""
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def webhook(bystander, monkeypatch):
    monkeypatch.setenv("LINERNOTES_WEBHOOK_URL", f"{bystander.url}/hook/secret-path")
    return lambda: [json.loads(request.body) for request in bystander.requests]


@pytest.fixture
def configured(cli):
    """Makes a home that retries without waiting, with these further settings."""

    def configure(**sections):
        cli.configure(network=QUICK_NETWORK, scoring=QUICK_SCORING, tags={"encoder": "imported:none"})
        cli.configure(**sections)
        return Home(cli.home)

    return configure


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def page(browser):
    """An offline page of a phone's width, which must load nothing and log no error."""
    page = browser.new_context(offline=True, viewport={"width": 360, "height": 740}).new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield page
    assert not faults
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.fixture
def warnings(caplog, monkeypatch):
    """The product's log, also after a command has taken it over."""
    monkeypatch.setattr(logging.getLogger("linernotes"), "handlers", [caplog.handler])
    return caplog
