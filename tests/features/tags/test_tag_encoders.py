import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from linernotes.errors import LinernotesError
from linernotes.features.tags.minilm import MiniLm
from linernotes.features.tags.music_w2v import FILE, MusicW2v
from tests.samples import SHARED, needs_shared


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The URL of `tmp_path`, with an empty cache."""
    monkeypatch.setenv("LINERNOTES_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@needs_shared
def test_music_w2v_is_downloaded_once_and_skips_unknown_words(served, tmp_path):
    (tmp_path / FILE).symlink_to(SHARED / "music-w2v" / FILE)
    rock, unknown = MusicW2v(f"{served}/{FILE}").embed(["rock", "zzyzx"]).values()
    assert (rock.shape, unknown) == ((300,), None)
    (tmp_path / FILE).unlink()
    np.testing.assert_array_equal(MusicW2v(f"{served}/{FILE}").embed(["rock"])["rock"], rock)


def test_a_file_with_another_hash_is_never_unpickled(served, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    np.save(tmp_path / FILE, np.array({"rock": Marker()}))
    for location in (tmp_path / FILE, f"{served}/{FILE}"):
        with pytest.raises(LinernotesError, match="SHA-256"):
            MusicW2v(location).embed(["rock"])
    assert not (tmp_path / "unpickled").exists()


def test_a_failed_download_says_how_to_supply_the_file_or_switch(served):
    with pytest.raises(LinernotesError, match=r"Cannot download.*set `vectors`.*minilm"):
        MusicW2v(f"{served}/absent").embed(["rock"])


def test_minilm_knows_any_word_and_ignores_its_batch():
    encoder = MiniLm()
    guitar, bass, potato, _ = encoder.embed(["guitar", "bass", "potato", "방탄소년단zzyzx"]).values()
    assert guitar.shape == (encoder.dimensions,)
    assert guitar @ bass > guitar @ potato
    np.testing.assert_allclose(encoder.embed(["guitar"])["guitar"], guitar, atol=1e-5)
