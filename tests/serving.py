"""Commands that serve until they are stopped."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager

import requests

from tests.deployment.servers import free_ports


@contextmanager
def serving(cli, command, path, **options):
    """Gives the address, once `path` answers."""
    [port] = free_ports(1)
    url, quiet = f"http://127.0.0.1:{port}", {"stdout": subprocess.DEVNULL, "start_new_session": True}
    with cli.spawn(command, "--port", port, **quiet, **options) as server:
        try:
            wait_for(lambda: server.poll() is not None or _answers(url + path))
            yield url
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def schedule_states(url):
    """As Dagster's UI asks. The daemon finds a schedule's state by the same key."""
    query = """{ repositoriesOrError { ... on RepositoryConnection {
        nodes { schedules { name scheduleState { status } } } } } }"""
    reply = requests.post(f"{url}/graphql", json={"query": query}, timeout=120).json()
    [ours] = reply["data"]["repositoriesOrError"]["nodes"]
    return {each["name"]: each["scheduleState"]["status"] for each in ours["schedules"]}


def wait_for(condition):
    assert any(condition() or time.sleep(0.5) for _ in range(600))


def _answers(url):
    try:
        return requests.get(url, timeout=60).ok
    except requests.ConnectionError:
        return False
