"""Made-up playlists and audio, and the way to the real data."""

import gzip
import json
from pathlib import Path

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest
import soundfile
import tomlkit

from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.sources.records import Playlist, Track

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real data in ../shared/data")

QUICK_NETWORK = {"backoff_seconds": 0, "attempts": 3}
QUICK_SCORING = {"meteor": False, "bertscore_model": ""}
HOSTILE = "<script>window.ran=1</script>\"'><img src=x onerror=window.ran=1>" + "W" * 120
NAMES = ["Eve", "!!!", "P!nk", "Beyoncé", "AC/DC", "방탄소년단", "Panic! At The Disco", "A$AP Rocky", "\\1"]
GENRES = ("rock", "jazz", "techno")
STYLES = {"brisk": "Fast {} at a high tempo.", "wistful": "Sad {} that could be playing in the rain."}


def tone(seconds=3.2, frequency=440.0, rate=16_000):
    return (0.5 * np.sin(2 * np.pi * frequency * np.arange(int(seconds * rate)) / rate)).astype(np.float32)


def write_tone(path, seconds=3.2, frequency=440.0, rate=16_000):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, tone(seconds, frequency, rate), rate)
    return path


def write_jsonl(path, playlists):
    path.write_text("".join(json.dumps(playlist) + "\n" for playlist in playlists), encoding="utf-8")
    return path


def add_feed(cli, **feed):
    cli.configure()
    with (cli.home / "linernotes.toml").open("a", encoding="utf-8") as file:
        file.write("\n" + tomlkit.dumps({"feeds": [{"name": "cms", "settle_seconds": 0} | feed]}))


def write_catalogue(folder, count=30, audio=True, copies=False):
    """Playlists of three genres, each with its own tracks, tags and sound. The last has no description."""
    folder.mkdir(exist_ok=True)
    playlists = []
    for number in range(count):
        genre = GENRES[number % 3]
        tracks = []
        for index in range(3):
            track = {"id": f"{genre}-{index}", "title": f"Take {index}", "tags": [genre]}
            track["artists"] = [f"{genre.title()} Unit {index // 2}"]
            if audio:
                track["audio"] = f"audio/{track['id']}.wav"
                if number < 3:
                    write_tone(folder / track["audio"], frequency=200 * 3**number + 20 * index)
            tracks.append(track)
        if not copies:  # of the genre's other playlists
            tracks.append({"id": f"only-in-p{number}"})
        description = None if number == count - 1 else f"The best {genre} by {genre.title()} Unit 0."
        playlists.append(
            {"id": f"p{number}", "title": f"{genre} mix", "description": description, "tracks": tracks}
        )
    return write_jsonl(folder / "playlists.jsonl", playlists)


def playlist(playlist_id, tracks=3, description="Good songs", **fields):
    if isinstance(tracks, int):
        tracks = [Track(id=f"t{number}", artists=("Unit",)) for number in range(tracks)]
    return Playlist(playlist_id, tuple(tracks), **{"title": "Mix", "description": description, **fields})


def apart(playlist_id, **fields):
    """A playlist with tracks of its own, which is the copy of no other."""
    return playlist(playlist_id, [Track(f"{playlist_id}-{n}", artists=("Unit",)) for n in range(3)], **fields)


def add(store, playlists=(), tags=(), source="files"):
    staged = Staged()
    staged.add_playlists(source, playlists)
    staged.add_tags(tags)
    return staged.store(store)


def query(store, sql, *parameters):
    with store.connect() as db:
        return db.execute(sql, parameters).fetchall()


def query_published(store, sql, *parameters):
    """As an analyst would, with the macros."""
    with duckdb.connect(store.publish(), read_only=True) as db:
        return db.execute(sql, parameters).fetchall()


def recording(name):
    return json.loads((SHARED / "responses" / f"{name}.json").read_bytes())


def real_playlists(name):
    with gzip.open(SHARED / "playlists" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def traces(folder, text):
    """The files that hold the text, which is in lower case."""

    def content(file):
        rows = pq.read_table(file).to_pylist() if file.suffix == ".parquet" else ""
        return str(rows).encode() + file.read_bytes()

    return [file for file in folder.rglob("*") if file.is_file() and text.encode() in content(file).lower()]
