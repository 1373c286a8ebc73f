"""How long the desk takes to store a decision, in a made-up home of the paper's size, while a run is going.

python -m benchmarks.decisions NEW_FOLDER
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import requests

from benchmarks import catalogues
from benchmarks.measuring import LINERNOTES, print_machine, run
from linernotes.home import Home
from linernotes.settings.file import change_settings


def decide(url: str, number: int) -> tuple[float, float]:
    """The ms that a playlist took to open, and then to be approved."""
    about = {"source": "files", "playlist_id": f"p{number}", "language": "en"}
    page = requests.post(f"{url}/desk/playlist", json=about, timeout=120)
    page.raise_for_status()
    decision = {"decision": "approved", "title": "A title", "description": "A description."}
    answer = requests.post(
        f"{url}/desk/decide", json=about | decision | {"seen": page.json()["seen"]}, timeout=120
    )
    answer.raise_for_status()
    return 1000 * page.elapsed.total_seconds(), 1000 * answer.elapsed.total_seconds()


def report(label: str, taken: list[tuple[float, float]]) -> None:
    print(f"{label}: {len(taken)} decisions, at a load average of {os.getloadavg()[0]:.1f}")
    for name, each in zip(("Opening", "Deciding"), np.transpose(taken), strict=True):
        median, high, most = np.quantile(each, [0.5, 0.95, 1])
        print(f"  {name}: median {median:.0f} ms, 95th percentile {high:.0f} ms, longest {most:.0f} ms")


def main(home: Path) -> None:
    print_machine()
    change_settings(Home(home).settings_file, {"tags": {"encoder": "imported:none"}})
    run(LINERNOTES, "import", catalogues.write_playlists(home / "given.jsonl", 1), "--home", home)
    catalogues.add_vectors(Home(home), range(catalogues.TRACKS))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, numbers = f"http://127.0.0.1:{port}", iter(range(catalogues.PLAYLISTS))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([LINERNOTES, "review", "--port", str(port), "--home", home], **quiet) as desk:
        try:
            while desk.poll() is None:
                with suppress(requests.ConnectionError):
                    decide(url, next(numbers))
                    break
                time.sleep(0.3)
            report("Alone", [decide(url, next(numbers)) for _ in range(30)])
            with subprocess.Popen([LINERNOTES, "run", "--home", home], **quiet) as pipeline:
                taken = []
                while pipeline.poll() is None:
                    taken.append(decide(url, next(numbers)))
                    time.sleep(0.5)
            assert pipeline.returncode == 0, "the run failed"
            report("During the first run", taken)
        finally:
            desk.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
