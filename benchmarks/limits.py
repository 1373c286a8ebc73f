"""Input past each limit, given to the command with its memory capped at 2 GB: python -m benchmarks.limits"""

import gzip
import json
import random
import re
import resource
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import LINERNOTES, print_machine
from tests.samples import write_jsonl

CAP = 2 * 10**9


def sparse(path: Path, head: bytes, size: int) -> Path:
    with path.open("wb") as file:
        file.write(head)
        file.truncate(size)
    return path


def bomb(path: Path, block: bytes, copies: int) -> Path:
    path.write_bytes(gzip.compress(block) * copies)
    return path


def long_wav(path: Path) -> Path:
    size = 4 * 10**9  # six hours of stereo
    head = struct.pack(
        "<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 2, 44_100, 176_400, 4, 16, b"data", size
    )
    noise = random.Random(0).randbytes(176_400)  # silence alone would be refused
    return sparse(path, head + noise, size + 44)


def main(folder: Path) -> None:
    print_machine()
    tracks = [{"id": "t"}] * 2_000_000
    (folder / "many.csv").write_text("playlist_id,track_id\n" + "p,t\n" * 20_000_000)
    cases = {
        "a small file, for comparison": (
            "import",
            write_jsonl(folder / "small.jsonl", [{"id": "p", "tracks": tracks[:1]}]),
        ),
        "a file of 5 GiB": ("import", sparse(folder / "large.jsonl", b"", 5 * 2**30)),
        "a line of 8 GiB, gzipped": ("import", bomb(folder / "line.jsonl.gz", b"a" * 2**24, 512)),
        "a JSON document of 8 GiB, gzipped": (
            "import",
            bomb(folder / "all.json.gz", (b" " * 1023 + b"\n") * 2**14, 512),
        ),
        "2 M tracks in a playlist": (
            "import",
            write_jsonl(folder / "many.jsonl", [{"id": "p", "tracks": tracks}]),
        ),
        "20 M tracks in a CSV's playlist": ("import", folder / "many.csv"),
        "six hours of audio": ("embed", long_wav(folder / "long.wav"), "--out", folder / "out.parquet"),
    }
    for name, arguments in cases.items():
        started = time.perf_counter()
        result = subprocess.run(
            [LINERNOTES, *arguments, "--home", folder / "home"],
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        )
        said = (result.stdout or result.stderr).strip().splitlines()[-1].replace(str(folder), "")
        print(f"{name}: {time.perf_counter() - started:.1f} s, exit {result.returncode}, {json.dumps(said)}")
        assert re.match(r"Added|Wrote|Error: .*(larger|longer|more) than", said)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
