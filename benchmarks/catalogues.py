"""Generated catalogues: made-up playlists, tracks, tags and vectors in the paper's proportions."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.home import Home
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS

PLAYLISTS, TRACKS, TRACKS_EACH = 6500, 243_000, 48
_WORDS = [f"word{number}" for number in range(2000)]
_VECTORS_AT_ONCE = 50_000


def track(number: int) -> dict[str, object]:
    album = number // 3
    return {
        "id": f"t{number}",
        "title": f"Song {number}",
        "artists": [f"Artist {album // 3}"],
        "album": f"Album {album}",
        "tags": [f"genre{album % 15}", f"style{album % 400}"],
    }


def playlists(scale: float) -> Iterator[dict[str, object]]:
    """Every track is in one at least, and a playlist's tracks lie all over the tables."""
    random, count, tracks = np.random.default_rng(0), round(scale * PLAYLISTS), round(scale * TRACKS)
    for number, own in enumerate(np.array_split(random.permutation(tracks), count)):
        held = [*own, *random.integers(tracks, size=random.integers(2 * (TRACKS_EACH - len(own))))]
        title, description = (
            " ".join(random.choice(_WORDS[:200], size)) for size in (3, random.integers(10, 26))
        )
        yield {
            "id": f"p{number}",
            "title": title,
            "description": description,
            "tracks": [track(int(n)) for n in held],
        }


def write_playlists(path: Path, scale: float) -> Path:
    with path.open("w") as file:
        for playlist in playlists(scale):
            print(json.dumps(playlist), file=file)
    return path


def lists_of(matrix: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1]).cast(pa.list_(pa.float32()))


def add_vectors(home: Home, numbers: range) -> None:
    """Random ones with tag probabilities, as if msd-vgg had made them."""
    random, encoder = np.random.default_rng(numbers.start), MsdVgg()
    for start in range(0, len(numbers), _VECTORS_AT_ONCE):
        ids = [f"t{number}" for number in numbers[start : start + _VECTORS_AT_ONCE]]
        recipe = {
            "encoder": encoder.name,
            "encoder_version": encoder.version,
            "dimensions": encoder.dimensions,
        }
        columns = {name: pa.repeat(value, len(ids)) for name, value in recipe.items()} | {
            "track_id": ids,
            "embedding": lists_of(random.random((len(ids), encoder.dimensions), np.float32)),
            "tag_probabilities": lists_of(random.random((len(ids), 50), np.float32) ** 8),
        }
        home.store.append(AUDIO_EMBEDDINGS, pa.table(columns))
