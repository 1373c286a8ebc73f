"""One track's features over HTTP, beside `feast serve`, on a made-up catalogue, with and without a writer.

    python -m benchmarks.serving NEW_FOLDER

The writer makes a refresh's commits: a playlist, its new tracks, their tags and their vectors. It runs
during Feast's turns too, so that both have the same CPU, but it never writes to Feast's store. In the last
part a fifth client reads each new playlist's last track at once, which makes the index catch up.
"""

import json
import multiprocessing
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from ctypes import c_int
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from threading import Event

import numpy as np
import pyarrow.parquet as pq

from benchmarks import catalogues
from benchmarks.measuring import LINERNOTES, ROUNDS, peer_programs, print_machine, print_ratio, run
from linernotes import FeatureStore
from linernotes.home import Home
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.sources.files.playlist_json import tracks_from
from linernotes.pipelines.sources.records import Playlist
from linernotes.server.guard import TOKEN_VARIABLE

HOST, SCALE, CLIENTS, SECONDS_PER_TURN = "127.0.0.1", 0.02, 4, 3
TRACKS = round(SCALE * catalogues.TRACKS)
NEW_TRACKS, SECONDS_BETWEEN_WRITES = 20, 1
NO_RESTARTS = ["--max-requests", 0, "--max-requests-jitter", 0]  # or Feast drops its clients now and then


@dataclass(frozen=True)
class Server:
    port: int
    path: str
    body: Callable[[str], object]

    def knows(self, connection: HTTPConnection, number: int) -> bool:
        """Whether the answer holds the track's title."""
        try:
            body = json.dumps(self.body(f"t{number}")).encode()
            connection.request("POST", self.path, body, {"Content-Type": "application/json"})
            answer = connection.getresponse()
            return f'"Song {number}"'.encode() in answer.read() and answer.status == 200
        except (OSError, HTTPException):
            connection.close()
            return False

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection(HOST, self.port, timeout=30))

    def turn(self) -> tuple[float, float, int]:
        """Requests a second, the 99th percentile in ms, and errors. Each client waits for its answer."""
        started = time.perf_counter()

        def client(_: int) -> list[tuple[float, bool]]:
            results = []
            with self.connect() as connection:
                while (sent := time.perf_counter()) < started + SECONDS_PER_TURN:
                    is_right = self.knows(connection, random.randrange(TRACKS))
                    results.append((time.perf_counter() - sent, is_right))
            return results

        with ThreadPoolExecutor(CLIENTS) as pool:
            taken, right = zip(
                *(each for own in pool.map(client, range(CLIENTS)) for each in own), strict=True
            )
        return (
            sum(right) / (time.perf_counter() - started),
            1000 * np.quantile(taken, 0.99),
            right.count(False),
        )


@contextmanager
def serving(command: list[object], log: Path, path: str, body: Callable[[str], object]) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as free:
        server = Server(free.getsockname()[1], path, body)
    arguments = [*map(str, command), "--host", HOST, "--port", str(server.port)]
    with log.open("w") as file, subprocess.Popen(arguments, stdout=file, stderr=file) as process:
        try:
            deadline = time.monotonic() + 90
            with server.connect() as connection:
                while not server.knows(connection, 0):
                    if process.poll() is not None or time.monotonic() > deadline:
                        sys.exit(f"The server did not answer: see {log}")
                    time.sleep(0.3)
            yield server
        finally:
            process.terminate()


def write(path: Path, stored: c_int) -> None:
    home = Home(path)
    while True:
        numbers, staged = range(stored.value, stored.value + NEW_TRACKS), Staged()
        tracks = tracks_from([catalogues.track(number) for number in numbers], path)
        staged.add_playlists("files", [Playlist(f"new{numbers.start}", tuple(tracks))])
        staged.store(home.store)
        catalogues.add_vectors(home, numbers)
        stored.value = numbers.stop
        time.sleep(SECONDS_BETWEEN_WRITES)


def read_the_newest(server: Server, stored: c_int, stop: Event) -> list[float]:
    """The ms that each read of a track that was just stored took. Each must find it."""
    taken, last = [], stored.value
    while not stop.wait(0.05):
        if stored.value > last:
            last, sent = stored.value, time.perf_counter()
            with server.connect() as connection:
                assert server.knows(connection, last - 1), "a commit is not served"
            taken.append(1000 * (time.perf_counter() - sent))
    return taken


def compare(label: str, ours: Server, feast: Server) -> np.ndarray:
    """Prints the figures, and returns our 99th percentiles."""
    turns = np.array([(ours.turn(), feast.turn()) for _ in range(ROUNDS)])  # (rounds, servers, figures)
    print(f"{label}, at a load average of {os.getloadavg()[0]:.1f}:")
    print_ratio("  Requests, ours / Feast", turns[:, 0, 0], turns[:, 1, 0], "a second")
    print_ratio("  99th percentile, ours / Feast", turns[:, 0, 1], turns[:, 1, 1], "ms")
    print("  Errors: {:.0f} / {:.0f}".format(*turns[:, :, 2].sum(axis=0)))
    return turns[:, 0, 1]


def main(folder: Path) -> None:
    print_machine()
    print(f"{TRACKS:,} tracks and {CLIENTS} clients. The load average is {os.getloadavg()[0]:.1f}")
    os.environ["FEAST_USAGE"] = "False"
    with suppress(KeyError):
        del os.environ[TOKEN_VARIABLE]
    home, repository, programs = (
        folder / "home",
        folder / "feast",
        peer_programs("feast", [["feast[duckdb]"]]),
    )
    repository.mkdir(parents=True)
    run(LINERNOTES, "import", catalogues.write_playlists(folder / "playlists.jsonl", SCALE), "--home", home)
    catalogues.add_vectors(Home(home), range(TRACKS))
    features = FeatureStore(home).track_features(f"t{number}" for number in range(TRACKS))
    pq.write_table(features, repository / "tracks.parquet")
    run(programs / "python", Path(__file__).parent / "peers" / "feast_online.py", repository)
    names = [f"tracks:{name}" for name in features.column_names if name != "track_id"]
    with (
        serving(
            [LINERNOTES, "serve", "--home", home],
            folder / "ours.log",
            "/tracks/features",
            lambda key: {"track_ids": [key]},
        ) as ours,
        serving(
            [programs / "feast", "--chdir", repository, "serve", "--no-access-log", *NO_RESTARTS],
            folder / "feast.log",
            "/get-online-features",
            lambda key: {"features": names, "entities": {"track_id": [key]}},
        ) as feast,
    ):
        alone = compare("With no writer", ours, feast)
        spawning = multiprocessing.get_context("spawn")
        stored = spawning.RawValue("i", TRACKS)
        writer = spawning.Process(target=write, args=(home, stored), daemon=True)
        writer.start()
        while stored.value == TRACKS and writer.is_alive():
            time.sleep(0.1)
        print_ratio("  Ours, with / without", compare("With the writer", ours, feast), alone, "ms")
        with ThreadPoolExecutor(1) as pool:
            newest = pool.submit(read_the_newest, ours, stored, stop := Event())
            try:
                beside = compare("With the writer and a reader of its tracks", ours, feast)
            finally:
                stop.set()
        print_ratio("  Ours, with / without", beside, alone, "ms")
        print(f"  {len(newest.result())} new tracks were served, in {np.median(newest.result()):.0f} ms each")
        assert writer.is_alive()
        writer.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
