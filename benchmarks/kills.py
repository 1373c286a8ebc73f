"""Kills commands at random points, and compares each home with a twin that was never killed.

    python -m benchmarks.kills [--kills 300] [--seed 0] [--only KIND ...] [--short]

A trial copies a small home and sends SIGKILL to a command. It starts and kills the command up to twice more,
so that recovery is killed too. Half of the kills come at a random time. The others come just before a random
one of the command's renames and removals of files, since the gaps between those are too short to hit by time.
It checks that:

1. after each kill, every row that was there before, and that the command keeps, can be read;
2. the command then succeeds, and `maintain` finds no problem;
3. the tables hold the twin's rows, each as often, and no file holds a purged text.

This process only imports and forks, since a fork after a query or a Delta call hangs. It needs Linux.
"""

import argparse
import gc
import importlib
import math
import multiprocessing
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path
from typing import Any

import linernotes.pipelines.defs.launching  # noqa: F401 - so that no child has to
from linernotes.home import Home
from linernotes.warehouse.tables import TABLES
from tests.cli import Cli
from tests.released.home import FROZEN, build_home
from tests.samples import GENRES, QUICK_SCORING, write_jsonl

Rows = Counter[tuple[str, str]]

_FORKS = multiprocessing.get_context("fork")
_KILLS_PER_TRIAL = 3
_PATIENCE_SECONDS = 300
_TICK = 1 / os.sysconf("SC_CLK_TCK")
_UNIMPORTANT = re.compile(r"/locks/|\.partial|/linernotes\.duckdb|/alerts\.json")
_SECRET = "Zanzibar Quokka Serenade"
# These differ between any two runs of a command.
_OF_THE_MOMENT = {"stored_at", "started_at", "seconds", "best_seconds", "table_versions"}


@dataclass(frozen=True)
class Scenario:
    kind: str
    home: str
    command: tuple[str, ...]


_IMPORT = Scenario("import", "imported", ("import", "{}/later.jsonl", "--tags", "{}/tags.csv"))
_PURGE = Scenario("purge", "updated", ("delete", "--playlist", "p1", "--purge"))
_MAINTAIN = Scenario("maintain", "updated", ("maintain", "--keep-days", "0"))
_MIGRATION = Scenario("migration", "format_1", ("sql", "SELECT 1"))
SHORT = (_IMPORT, _PURGE, _MAINTAIN, _MIGRATION)
SCENARIOS = (
    *SHORT,
    Scenario("run", "trained_and_updated", ("run",)),
    Scenario("delete", "trained", ("delete", "--playlist", "p1")),
    _IMPORT,
    Scenario("purge", "trained", _PURGE.command),
    Scenario("delete", "updated", ("delete", "--track", "rock-0")),
    Scenario("maintain", "trained_and_updated", _MAINTAIN.command),
    _MIGRATION,
)


@dataclass(frozen=True)
class Twin:
    before: Rows
    after: Rows
    cpu_seconds: float
    file_changes: int


@dataclass
class Tally:
    kills: int = 0
    after_a_write: int = 0
    too_late: int = 0
    seconds: float = 0
    faults: int = 0


def write_inputs(folder: Path) -> None:
    def playlist(number: int, day: int) -> dict[str, Any]:
        genre = GENRES[number % 3]
        tracks = [
            {"id": f"{genre}-{at}", "title": f"Take {at}", "artists": [f"Unit {at}"], "tags": [genre]}
            for at in (0, number + 1, number + 100, number + 100 * day + 100)
        ]
        return {
            "id": f"p{number}",
            "title": _SECRET if number == 1 else f"{genre} mix {number}",
            "description": f"The best {genre} for hour {number} of day {day}.",
            "snapshot_date": f"2024-01-0{day}",
            "tracks": tracks,
        }

    write_jsonl(folder / "first.jsonl", [playlist(number, 1) for number in range(20)])
    write_jsonl(folder / "later.jsonl", [playlist(number, 2) for number in range(16, 24)])
    (folder / "tags.csv").write_text("artist,tag\nUnit 0,loud\nUnit 1,calm\n")


def build_homes(folder: Path, with_a_model: bool) -> None:
    """All are made and used in one place, since a home that has moved first publishes its views again."""
    write_inputs(folder)
    cli = Cli(folder / "home")
    cli.configure(tags={"encoder": "imported:none"}, scoring=QUICK_SCORING)
    steps = [
        ("imported", None, ["import", folder / "first.jsonl"]),
        ("updated", None, _arguments(_IMPORT, folder)),
        ("trained", "imported", ["run"]),
        ("trained_and_updated", None, _arguments(_IMPORT, folder)),
    ]
    for name, start, command in steps if with_a_model else steps[:2]:
        if start:
            _copy(folder / start, cli.home)
        cli(*command)
        _copy(cli.home, folder / name)
    build_home(FROZEN[0], folder / "format_1")


def stored_rows(home: Path) -> Rows:
    """Each row with its table's name. It reads a copy, since opening a home migrates it."""
    store = Home(_copy(home, home.with_name("read"))).store
    written, rows = store.layout.versions(), Rows()
    with store.connect() as db:
        for table in (table for table in TABLES if table.name in written):
            columns = ", ".join(f'"{name}"' for name in table.schema.names if name not in _OF_THE_MOMENT)
            found = db.execute(f"SELECT row({columns})::VARCHAR FROM stored.{table.name}").fetchall()
            rows.update((table.name, text) for (text,) in found)
    return rows


def run_command(scenario: Scenario, home: Path, dies_at_change: int | None = None) -> tuple[float, int]:
    """Returns the processor time that this process has used, and the number of its changes to files."""
    changes = count()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("os.rename", "os.remove", "shutil.rmtree"):
            path = str(arguments[event == "os.rename"])
            if (
                path.startswith(str(home))
                and not _UNIMPORTANT.search(path)
                and next(changes) == dies_at_change
            ):
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(note)
    result = Cli(home).invoke(*_arguments(scenario, home.parent))
    # Opening the home finishes a deletion, which leaves the command nothing to delete.
    if result.exit_code and not (scenario.command[0] == "delete" and "Error: There is no " in result.stderr):
        raise ChildProcessError(result.stderr.strip())
    return time.process_time(), next(changes)


def faults_at_the_end(scenario: Scenario, home: Path, twin: Twin, has_ended: bool) -> list[str]:
    faults = []
    if not has_ended:
        run_command(scenario, home)
    if scenario.kind != "maintain" and (upkeep := Cli(home).invoke("maintain")).exit_code:
        faults.append(f"maintain failed: {upkeep.stderr.strip()}")
    rows = stored_rows(home)
    faults += _described("lost", twin.after - rows) + _described("doubled or back", rows - twin.after)
    if scenario.kind == "purge":
        holders = [file for file in _files(home) if _SECRET.lower().encode() in file.read_bytes().lower()]
        faults += [f"{file.relative_to(home)} holds the purged text" for file in holders]
    return faults


def twin_of(scenario: Scenario, folder: Path) -> Twin:
    home = _copy(folder / scenario.home, folder / "home")
    before, work = _in_child(stored_rows, home), _in_child(run_command, scenario, home)
    if (after := _in_child(stored_rows, home)) == before and scenario.kind not in ("maintain", "migration"):
        sys.exit(f"{scenario.command} changes no row, so its kills would show nothing")
    return Twin(before, after, *work)


def kill_command(scenario: Scenario, home: Path, twin: Twin, chance: random.Random) -> str | None:
    """Says at which point it was killed. None if it had ended by then."""
    share, by_time = chance.random(), chance.random() < 0.5
    change = None if by_time else int(share * twin.file_changes)
    cpu_seconds = share * twin.cpu_seconds if by_time else math.inf
    has_ended = _FORKS.RawValue("b", False)

    def work() -> None:
        run_command(scenario, home, change)
        has_ended.value = True

    (child := _FORKS.Process(target=work)).start()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while child.is_alive() and _cpu_seconds(child.pid) + _TICK < cpu_seconds and time.monotonic() < deadline:
        time.sleep(0.002)
    time.sleep(chance.uniform(0, _TICK))
    child.kill()
    child.join()
    if child.exitcode not in (0, -signal.SIGKILL) or time.monotonic() > deadline:
        raise ChildProcessError("the command failed or hung by itself")
    return None if has_ended.value else f"{share:.0%} of its time" if by_time else f"change {change}"


def trial(
    scenario: Scenario, home: Path, twin: Twin, kills: int, chance: random.Random, tally: Tally
) -> None:
    points, faults, has_ended = [], [], False
    try:
        while len(points) < kills and not has_ended:
            files = _stored_files(home)
            point = kill_command(scenario, home, twin, chance)
            has_ended = point is None
            tally.too_late += has_ended
            if point:
                points.append(point)
                tally.kills += 1
                tally.after_a_write += _stored_files(home) != files
                missing = (twin.before & twin.after) - _in_child(stored_rows, home)
                faults += _described("missing after a kill", missing)
        if points:
            faults += _in_child(faults_at_the_end, scenario, home, twin, has_ended)
    except ChildProcessError as error:
        faults.append(str(error))
    if faults:
        tally.faults += 1
        print(
            f"`{' '.join(scenario.command)}` killed at {', '.join(points)}: {'; '.join(faults)}", flush=True
        )


def measure(scenarios: list[Scenario], kills: int, seed: int, folder: Path) -> dict[str, Tally]:
    chance, tallies = random.Random(seed), {scenario.kind: Tally() for scenario in scenarios}
    _in_child(build_homes, folder, any("trained" in each.home for each in scenarios))
    twins = {each: twin_of(each, folder) for each in dict.fromkeys(scenarios)}
    per_trial = min(_KILLS_PER_TRIAL, max(1, kills // len(scenarios)))
    for scenario in cycle(scenarios):
        left = kills - sum(tally.kills for tally in tallies.values())
        if not left or sum(tally.faults for tally in tallies.values()) >= kills:
            break
        tally, started = tallies[scenario.kind], time.perf_counter()
        home = _copy(folder / scenario.home, folder / "home")
        trial(scenario, home, twins[scenario], min(left, per_trial), chance, tally)
        tally.seconds += time.perf_counter() - started
    return tallies


def _arguments(scenario: Scenario, folder: Path) -> list[str]:
    return [argument.format(folder) for argument in scenario.command]


def _copy(home: Path, target: Path) -> Path:
    shutil.rmtree(target, ignore_errors=True)
    return shutil.copytree(home, target)


def _files(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file()]


def _stored_files(home: Path) -> set[Path]:
    return {*_files(home / "tables"), *_files(home / "models")}


def _described(fault: str, rows: Rows) -> list[str]:
    tables = Counter(table for table, _ in rows.elements())
    example = dict(rows.keys())
    return [f"{size} rows of {name} {fault}, such as {example[name][:200]}" for name, size in tables.items()]


def _cpu_seconds(pid: int | None) -> float:
    """Unlike the clock, it marks about the same point of a command on a busy machine."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) * _TICK


def _in_child(work: Callable[..., Any], *arguments: object) -> Any:
    """Its result. This process then imports what the child did, so that no later child has to."""
    ours, theirs = _FORKS.Pipe(duplex=False)

    def answer() -> None:
        try:
            theirs.send((work(*arguments), None, list(sys.modules)))
        except Exception as error:
            theirs.send((None, repr(error), []))

    (child := _FORKS.Process(target=answer)).start()
    theirs.close()
    try:
        result, error, modules = ours.recv() if ours.poll(_PATIENCE_SECONDS) else (None, "it hung", [])
    finally:
        child.kill()
        child.join()
        ours.close()
    if error:
        raise ChildProcessError(f"{work.__name__}: {error}")
    for name in (name for name in modules if name not in sys.modules):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # some are made at run time
            importlib.import_module(name)
    gc.freeze()  # or each child's collector would copy this process's memory
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description="Kills commands at random points, and checks the home.")
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=sorted({scenario.kind for scenario in SCENARIOS}))
    parser.add_argument("--short", action="store_true", help="Leave out all that needs a trained model.")
    options, started = parser.parse_args(), time.perf_counter()
    offered = SHORT if options.short else SCENARIOS
    scenarios = [each for each in offered if not options.only or each.kind in options.only]
    with tempfile.TemporaryDirectory(prefix="linernotes-kills-", dir="/dev/shm") as folder:
        tallies = measure(scenarios, options.kills, options.seed, Path(folder))
    print("| Command | Kills | After a write | Too late, not counted | Faults | Seconds |")
    print("|---|---|---|---|---|---|")
    for kind, tally in tallies.items():
        counts = f"{tally.kills} | {tally.after_a_write} | {tally.too_late} | {tally.faults}"
        print(f"| {kind} | {counts} | {tally.seconds:.0f} |")
    kills, failed = (sum(getattr(tally, name) for tally in tallies.values()) for name in ("kills", "faults"))
    print(f"{kills} kills, {failed} trials with a fault, in {time.perf_counter() - started:.0f} s")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
