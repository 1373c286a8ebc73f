"""Real servers, started on loopback for a test."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    return found or pytest.skip(f"needs `{name}` on the PATH")


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


@contextmanager
def serving(command, log: Path, ready, stop_signal=9, **options):
    """`ready` raises until the server answers."""
    with (
        log.open("w") as out,
        subprocess.Popen(list(map(str, command)), stdout=out, stderr=out, **options) as server,
    ):
        try:
            deadline = time.monotonic() + 90
            while True:
                try:
                    ready()
                    break
                except Exception:
                    assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-2000:]
                    time.sleep(0.2)
            yield
        finally:
            server.send_signal(stop_signal)
