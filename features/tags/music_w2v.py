"""The paper's tag encoder: the 844 words of music-w2v (Doh et al. 2020) that its authors published."""

import io
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from linernotes.errors import LinernotesError
from linernotes.runtime.digest import digest
from linernotes.runtime.downloads import cache_folder, read_checked

FILE = "discogs_tags_embeddings.npy"
_COMMIT = "143f3e6eda4c8ea81b459cbc161d552aff0f5000"
URL = f"https://raw.githubusercontent.com/deezer/playntell/{_COMMIT}/data/{FILE}"
SHA256 = "1597b862aff074e8f2e69db17f012edf21f3d00890a1deb2c9b70f091cad8b83"


class MusicW2v:
    name = "music-w2v"
    dimensions = 300
    version = f"{name}@{digest(SHA256, length=8)}"

    def __init__(self, location: Path | str = URL) -> None:
        self._location = location

    def embed(self, words: Sequence[str]) -> dict[str, np.ndarray | None]:
        return {word: self._vectors.get(word) for word in words}

    @cached_property
    def _vectors(self) -> dict[str, np.ndarray]:
        try:
            path = self._location if isinstance(self._location, Path) else _download(self._location)
            content = read_checked(path, SHA256, "the music-w2v file")
        except LinernotesError as error:
            raise LinernotesError(
                f"{error}. Under [tags] in linernotes.toml, set `vectors` to a copy of {URL}, "
                'or set `encoder = "minilm"`'
            ) from error
        # The file is a pickle, which could run code: only the pinned bytes get this far.
        return np.load(io.BytesIO(content), allow_pickle=True).item()


def _download(url: str) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        downloader = pooch.HTTPDownloader(timeout=20)
        return Path(pooch.retrieve(url, f"sha256:{SHA256}", FILE, cache_folder(), downloader=downloader))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else "no connection"
        raise LinernotesError(f"Cannot download the music-w2v vectors ({cause})") from error
    except ValueError as error:
        raise LinernotesError("The downloaded music-w2v file has the wrong SHA-256") from error
