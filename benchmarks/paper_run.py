"""A first `run` on a generated catalogue, beside an earlier release's.

    python -m benchmarks.paper_run FOLDER CHECKOUT_OF_THAT_RELEASE SCALE

Both sides run at once and are timed in CPU seconds, so other work on the machine weighs on both alike.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.measuring import print_machine, print_ratio

CLI = "from linernotes.cli.main import main; main()"
BUILD = """import sys; from benchmarks.catalogues import *; from tests.cli import Cli
home, scale = Path(sys.argv[1]), float(sys.argv[2])
Cli(home).configure(deezer={"enabled": False})
Cli(home).spawn("import", write_playlists(home / "playlists.jsonl", scale)).wait()
add_vectors(Home(home), range(round(scale * TRACKS)))"""


def cpu_seconds(checkout: Path, code: str, *arguments: object) -> float:
    # OpenMP's threads would spin while they wait, and that would count.
    environment = os.environ | {"PYTHONPATH": str(checkout / "src"), "OMP_WAIT_POLICY": "passive"}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    process = subprocess.Popen(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def main(folder: Path, earlier: Path, scale: str) -> None:
    print_machine()
    if not (built := folder / f"x{scale}").exists():
        cpu_seconds(earlier, BUILD, built, scale)

    def first_run(name: str, checkout: Path) -> float:
        home = shutil.copytree(built, folder / name)
        cpu_seconds(checkout, CLI, "sql", "SELECT 1", "--home", home)  # an upgrade is no part of the run
        return cpu_seconds(checkout, CLI, "run", "--home", home)

    with ThreadPoolExecutor() as sides:
        now, then = sides.map(first_run, ("now", "then"), (Path.cwd(), earlier))
    print_ratio("A first run: now / then", [now], [then], "CPU seconds")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), sys.argv[3])
