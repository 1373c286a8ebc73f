"""No engine is needed: the files are parsed, and their commands run here, on loopback."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
import yaml

from tests.deployment.servers import free_ports
from tests.serving import schedule_states, wait_for

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
STEPS = re.findall(r"(?m)^([^#\s]\S*) (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", ""))


def test_ports_are_published_on_loopback_only():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {
        name: ["127.0.0.1:{0}:{0}".format(SERVICES[name]["command"][-1])] for name in ("ui", "serve")
    }
    assert not any("network_mode" in service for service in SERVICES.values())


def test_the_image_is_pinned_is_not_run_as_root_and_takes_torch_first():
    assert {step for step, _ in STEPS} == {
        "FROM",
        "ARG",
        "WORKDIR",
        "COPY",
        "RUN",
        "ENV",
        "USER",
        "VOLUME",
        "CMD",
    }
    assert re.fullmatch(r"python:3\.\d+-slim-\w+", dict(STEPS)["FROM"])
    assert int(dict(STEPS)["USER"]) > 0
    torch, rest = scripts = [text for step, text in STEPS if step == "RUN"]
    assert "${TORCH_INDEX:?}" in torch and "torch.version.cuda is None" in rest
    for script in scripts:
        assert "--constraint requirements.lock" in script
        subprocess.run(["sh", "-n", "-c", script], check=True)


def test_the_image_gets_all_that_the_wheel_needs_and_nothing_else():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    kept = {line[1:] for line in lines if line.startswith("!")}
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert "*" in lines and all((ROOT / name).exists() for name in kept)
    assert {Path(folder).parts[0] for folder in wheel["only-include"]} <= kept


class Host:
    """Runs a container's command with this machine's folders and free ports in place of the image's."""

    def __init__(self, data):
        self.data, (self.ui, self.serve) = data, free_ports(2)
        image = dict(pair.split("=") for pair in shlex.split(dict(STEPS)["ENV"]))
        self.environment = os.environ | {name: self._here(value) for name, value in image.items()}
        self.environment |= {"LINERNOTES_SERVE_TOKEN": "secret"}
        self.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def _here(self, text):
        own = {"/app": ROOT, "/data": self.data, "0.0.0.0": "127.0.0.1", "3000": self.ui, "8000": self.serve}
        return re.sub("|".join(map(re.escape, own)), lambda found: str(own[found[0]]), text)

    def start(self, command):
        command = list(map(self._here, command))
        return subprocess.Popen(command, env=self.environment, cwd=self.data, start_new_session=True)

    def is_healthy(self, name):
        return self.start(SERVICES[name]["healthcheck"]["test"][1:]).wait() == 0

    @contextmanager
    def running(self, name):
        with self.start(SERVICES[name]["command"]) as process:
            try:
                yield process
            finally:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    host = Host(tmp_path_factory.mktemp("data"))
    assert host.start(SERVICES["prepare"]["command"]).wait() == 0
    return host


def test_prepare_turns_telemetry_off_before_dagster_starts(host):
    settings = yaml.safe_load(Path(host.environment["DAGSTER_HOME"], "dagster.yaml").read_text())
    assert settings["telemetry"] == {"enabled": False}


def test_serve_becomes_healthy(host):
    assert not host.is_healthy("serve")
    with host.running("serve") as server:
        wait_for(lambda: server.poll() is not None or host.is_healthy("serve"))
        assert server.poll() is None
        assert requests.get(f"http://127.0.0.1:{host.serve}/metrics", timeout=60).status_code == 401


@pytest.mark.slow
def test_the_daemon_becomes_healthy_and_the_ui_shows_the_schedules(host):
    def schedules():
        try:
            return schedule_states(f"http://127.0.0.1:{host.ui}")
        except requests.ConnectionError:
            return None

    with host.running("daemon") as daemon, host.running("ui") as ui:
        wait_for(lambda: ui.poll() is not None or schedules())
        wait_for(lambda: daemon.poll() is not None or host.is_healthy("daemon"))
        assert daemon.poll() is None and schedules()
