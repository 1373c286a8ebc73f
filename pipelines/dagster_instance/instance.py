"""A home's Dagster instance, which holds its history."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp

import dagster as dg
import yaml

from linernotes.errors import LinernotesError, missing_extra
from linernotes.home import Home
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.liveness import fail_killed_runs
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.causes import damaged_history
from linernotes.warehouse.databases import scratch_folder

POSTGRES_VARIABLE = "LINERNOTES_POSTGRES_URL"
_WITH_DRIVER = f"{POSTGRES_VARIABLE}_FOR_DAGSTER"
# Dagster does not export these, and so they are known by name.
_UNREADABLE = {"DatabaseError", "DeserializationError", "JSONDecodeError", "UnicodeDecodeError"}
_NOT_DAMAGE = re.compile("is locked|is full|disk I/O|readonly|unable to open")


def dagster_folder(home: Home, copy: Path | None = None) -> Path:
    folder = copy or home.path / "dagster"
    if not (folder / "dagster.yaml").exists():
        folder.mkdir(exist_ok=True)
        write_atomically(folder / "dagster.yaml", (files(__package__) / "dagster.yaml").read_text("utf-8"))
    return _with_postgres(folder) if home.settings.storage.history == "postgres" else folder


def _with_postgres(own: Path) -> Path:
    """Writes a copy of the user's dagster.yaml that stores in PostgreSQL, and returns its folder."""
    if not find_spec("dagster_postgres"):
        raise missing_extra("`history` under [storage]", "postgres")
    # Otherwise a part of the password is taken for the host, which errors then quote.
    if not re.fullmatch(r"postgresql://(?:[^@/?#]*@)?[^@]*", os.environ.get(POSTGRES_VARIABLE, "")):
        raise LinernotesError(
            f"`history` under [storage] needs {POSTGRES_VARIABLE}=postgresql://USER:PASSWORD@HOST/NAME, "
            "with any @, /, ? or # in the password percent-encoded"
        )
    # SQLAlchemy's default driver is not the one that Dagster installs. Child processes inherit this.
    os.environ[_WITH_DRIVER] = os.environ[POSTGRES_VARIABLE].replace("postgresql", "postgresql+psycopg2", 1)
    settings = yaml.safe_load((own / "dagster.yaml").read_bytes()) or {}
    settings["storage"] = {"postgres": {"postgres_url": {"env": _WITH_DRIVER}}}
    (own / "postgres").mkdir(exist_ok=True)
    write_atomically(
        own / "postgres" / "dagster.yaml", f"# Made from ../dagster.yaml\n{yaml.safe_dump(settings)}"
    )
    return own / "postgres"


def _check_postgres() -> None:
    """Fails at once if PostgreSQL cannot be reached. Dagster would retry, and then give a stack trace."""
    import psycopg2

    try:
        psycopg2.connect(os.environ[POSTGRES_VARIABLE], connect_timeout=10).close()
    except psycopg2.OperationalError as error:
        raise LinernotesError(f"Cannot open Dagster's history in PostgreSQL: {error}") from None
    except psycopg2.Error:  # whose message would quote the password
        raise LinernotesError(f"{POSTGRES_VARIABLE} is not a valid URL") from None


@contextmanager
def explaining_damage(home: Home) -> Iterator[None]:
    """Turns an error from a damaged SQLite history into a message with the remedy."""
    try:
        yield
    except Exception as error:
        is_damage = _UNREADABLE & {kind.__name__ for kind in type(error).__mro__}
        if not is_damage or _NOT_DAMAGE.search(str(error)) or home.settings.storage.history == "postgres":
            raise
        raise LinernotesError(damaged_history(f"{home.path}/")) from error


def open_instance(home: Home) -> dg.DagsterInstance:
    """Opens the history. For a read-only home it opens a copy, since SQLite writes beside what it reads."""
    with home.store.lock("dagster"), explaining_damage(home):  # only one process may create its databases
        copy = None if home.store.is_writable else _copy_summary(home.path / "dagster")
        instance = _instance_in(home, copy)
        instance.event_log_storage, instance.schedule_storage  # noqa: B018 - they are created on first use
        if home.store.is_writable:
            fail_killed_runs(home.store, instance, Names())
    return instance


def _instance_in(home: Home, copy: Path | None) -> dg.DagsterInstance:
    try:
        folder = dagster_folder(home, copy)
        if home.settings.storage.history == "postgres":
            _check_postgres()
        if not isinstance(yaml.safe_load((folder / "dagster.yaml").read_bytes()) or {}, dict):
            raise yaml.YAMLError
        return dg.DagsterInstance.local_temp(str(folder))  # given a folder, it is not temporary
    except (yaml.YAMLError, UnicodeError, dg.DagsterInvalidConfigError) as error:
        raise LinernotesError(
            f"{home.path / 'dagster/dagster.yaml'} is damaged: correct it, or delete it to get a new one"
        ) from error


def _copy_summary(folder: Path) -> Path:
    """Copies the history's settings, runs and asset events to a scratch folder, without each run's log."""
    copy = Path(mkdtemp(dir=scratch_folder()))
    for name in ("dagster.yaml", "history/runs.db", "history/runs/index.db"):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        for file in (name, f"{name}-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(folder / file, copy / file)
    return copy
