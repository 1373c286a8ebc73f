"""Changes one random byte in each of many copies of a home's tables and models, and runs `maintain`.

    python -m benchmarks.damage HOME [COPIES]

A copy passes if `maintain` names a fault, or if every table and the model's captions read as they did.
The kinds of file take turns, or nearly every byte would fall in the largest one. `linernotes demo`
makes a home to try it on.
"""

import random
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from click.testing import CliRunner, Result

from benchmarks.measuring import print_machine
from linernotes.cli.main import main
from linernotes.warehouse.store import Store

_KINDS = {
    "checkpoint": "tables/*/_delta_log/*checkpoint*",
    "commit": "tables/*/_delta_log/*.json",
    "checksums": "tables/*/_checksums/*",
    "last version": "tables/*/_last_version",
    "data": "tables/*/*.parquet",
    "model": "models/**/*",
}
SILENT = "SILENTLY WRONG"


def _command(home: Path, *arguments: str) -> Result:
    return CliRunner().invoke(main, [*arguments, "--home", str(home)], catch_exceptions=False)


def _contents(home: Path) -> dict[str, object]:
    store = Store(home)
    with store.connect() as db:
        rows = {
            name: db.sql(f"SELECT count(*), sum(hash(whole)) FROM stored.{name} whole").fetchall()
            for name in store.layout.versions()
        }
        [(playlist,)] = db.sql("SELECT min(playlist_id) FROM playlists").fetchall()
    return rows | {"caption": _command(home, "caption", playlist, "--format", "json").stdout}


def damage_copies(home: Path, copies: int, seed: int = 0) -> dict[str, Counter[str]]:
    """What became of the copies, by the kind of file."""
    chance, outcomes = random.Random(seed), defaultdict(Counter)
    files = {
        kind: sorted(
            file.relative_to(home) for file in home.glob(pattern) if file.is_file() and file.stat().st_size
        )
        for kind, pattern in _KINDS.items()
    }
    kinds, expected = [kind for kind in files if files[kind]], _contents(home)
    for number in range(copies):
        kind = kinds[number % len(kinds)]
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(home, Path(folder) / "home", ignore=shutil.ignore_patterns("dagster"))
            file = copy / chance.choice(files[kind])
            content = bytearray(file.read_bytes())
            content[at := chance.randrange(len(content))] ^= chance.randrange(1, 256)
            file.write_bytes(content)
            if _command(copy, "maintain", "--keep-days", "0").exit_code:
                outcomes[kind]["found"] += 1
            elif _contents(copy) == expected:
                outcomes[kind]["reads the same"] += 1
            else:
                outcomes[kind][SILENT] += 1
                print(f"{SILENT}: byte {at} of {file.relative_to(copy)}", flush=True)
    return outcomes


if __name__ == "__main__":
    print_machine()
    found = damage_copies(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 300)
    for name, counts in found.items():
        print(f"{name}: {dict(counts)}")
    sys.exit(any(counts[SILENT] for counts in found.values()))
