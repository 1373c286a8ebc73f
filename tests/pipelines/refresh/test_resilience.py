"""Faults, kills and concurrent runs all end in the tables of one clean run."""

import random
import shutil
import signal
import time

import dagster as dg
import pytest

from linernotes.home import Home
from linernotes.pipelines.dagster_instance.instance import open_instance
from tests.cli import Cli
from tests.pipelines.refresh.scenario import FEATURES, contents, populate
from tests.samples import QUICK_NETWORK
from tests.standins.discogs import TOKEN
from tests.standins.spotify import CLIENT_SECRET, TOKEN_PREFIX


@pytest.fixture
def clean(deezer, spotify, discogs, cli, tmp_path):
    """What a clean run stores. `cli` is then an empty home with the same settings."""
    settings = populate(deezer, spotify, discogs) | {
        "network": QUICK_NETWORK,
        "tags": {"encoder": "imported:none"},
    }
    first = Cli(tmp_path / "clean")
    for home in (first, cli):
        home.configure(**settings)
    first("run", *FEATURES)
    found = contents(first)
    assert all(found.values())
    assert {row[1] for row in found["previews"]} == {"ok", "no_preview", "no_match"}
    deezer.requests.clear()
    return found


@pytest.mark.slow
def test_with_a_fifth_of_requests_failing_repeated_runs_end_in_the_same_tables(
    clean, deezer, spotify, discogs, cli
):
    # A single try, so that faults reach the pipeline and are not hidden by retries.
    cli.configure(
        network={"attempts": 1, "timeout_seconds": 0.5}, deezer={"quota_seconds": 0.1, "quota_calls": 200}
    )
    for service in (deezer, spotify, discogs):
        service.fault_rate = 0.2
    printed = []
    while len(printed) < 25 and (not printed or contents(cli) != clean):
        printed.append(cli.invoke("run", *FEATURES).output)
    assert contents(cli) == clean
    assert len(printed) > 1
    assert set(deezer.faults) == {"quota", "busy", "429", "5xx", "cut", "stall", "expired"}
    written = "".join(printed).encode() + b"".join(
        path.read_bytes() for path in cli.home.rglob("*") if path.is_file()
    )
    assert not [
        secret for secret in (TOKEN, CLIENT_SECRET, TOKEN_PREFIX, "hdnea") if secret.encode() in written
    ]


@pytest.mark.parametrize("count", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_killed_runs_lose_and_double_nothing(clean, deezer, cli, count):
    """Each kill comes a random moment after the run has begun to fetch and has made a few commits.

    Once the tables are complete they are emptied, so that the kills that remain fall on real work too.
    """
    chance = random.Random(0)
    layout = Home(cli.home).store.layout

    def commits():
        return sum(version + 1 for version in layout.versions().values())

    kills, held = 0, set()
    while kills < count:
        requests, due = len(deezer.requests), commits() + chance.randrange(6)
        process = cli.fork("run", *FEATURES)
        while (len(deezer.requests) == requests or commits() < due) and process.is_alive():
            time.sleep(0.02)
        time.sleep(chance.uniform(0, 0.2))
        process.kill()
        process.join()
        found = contents(cli)
        held.add(sum(map(len, found.values())))
        if process.exitcode == -signal.SIGKILL:
            kills += 1
        else:
            assert (process.exitcode, found) == (0, clean)
        if found == clean:
            shutil.rmtree(cli.home / "tables")
    assert len(held) > max(1, count // 6)  # the kills did fall at different stages
    cli("run", *FEATURES)
    assert contents(cli) == clean
    with open_instance(Home(cli.home)) as instance:
        assert not instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED]))


def run_twice_at_once(cli, *assets):
    runs = [cli.fork("run", *assets) for _ in range(2)]
    assert [run.join(timeout=180) or run.exitcode for run in runs] == [0, 0]
    return contents(cli)


@pytest.mark.slow
def test_two_runs_at_once_both_finish_and_share_the_work(clean, deezer, cli):
    assert run_twice_at_once(cli, *FEATURES) == clean
    assert len(deezer.downloads()) == len(set(deezer.downloads()))


@pytest.mark.slow
def test_two_runs_at_once_fetch_and_store_each_preview_once(deezer, configured, cli):
    deezer.add_playlist(1, [1, 2])
    configured(deezer=deezer.settings())
    found = run_twice_at_once(cli, "audio_embeddings")
    assert [len(found[view]) for view in ("playlist_history", "previews", "audio_embeddings")] == [1, 2, 2]
    assert len(deezer.downloads()) == 2
