"""Timing two things in turn, and printing their ratio with its spread."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from linernotes.runtime.downloads import cache_folder
from linernotes.runtime.hardware import usable_cores

ROUNDS = 3
LINERNOTES = Path(sys.executable).with_name("linernotes")


def print_machine() -> None:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    flags = [flag for flag in ("avx2", "avx512f", "avx512_bf16", "amx_bf16") if f" {flag} " in info]
    print(f"{name[1] if name else 'CPU'}, {usable_cores()} cores, {' '.join(flags)}", flush=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def print_ratio(label: str, above: Sequence[float], below: Sequence[float], unit: str = "s") -> None:
    """The median and the range of the rounds' own ratios."""
    ratios = [top / bottom for top, bottom in zip(above, below, strict=True)]
    print(
        f"{label}: {median(ratios):.3g}× ({min(ratios):.3g} to {max(ratios):.3g}); "
        f"{median(above):.3g} / {median(below):.3g} {unit}",
        flush=True,
    )


def run(*command: object) -> tuple[float, float]:
    """Seconds, and peak memory in GB, of a process that must succeed."""
    started = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed: {errors.decode()[-2000:]}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def cost(*command: object) -> tuple[float, float]:
    """CPU seconds, and peak memory in GB."""
    before, (_, peak), after = os.times(), run(*command), os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, peak


def peer_programs(name: str, installs: Sequence[Sequence[str]]) -> Path:
    """The programs of a peer's own environment, which is made on first use."""
    folder = cache_folder() / "peers" / name
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for install in installs:
            subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *install], check=True)
        (folder / "installed").touch()
    return folder / "bin"


class Peer:
    """A script in `peers/`, in an environment of its own. It answers a request with its seconds."""

    def __init__(self, name: str, installs: Sequence[Sequence[str]], *arguments: object) -> None:
        folder = peer_programs(name, installs).parent
        command = [folder / "bin/python", Path(__file__).parent / "peers" / f"run_{name}.py", *arguments]
        self._log = folder / "log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def seconds(self, request: str) -> float:
        print(request, file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith("seconds "):
                return float(line.split()[1])
        sys.exit(f"The peer failed: see {self._log}")
