"""A home's Dagster instance, which holds its history."""

import os
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
import yaml

from linernotes.errors import LinernotesError, missing_extra
from linernotes.home import Home
from linernotes.pipelines.operations.liveness import fail_killed_runs
from linernotes.pipelines.operations.names import Names
from linernotes.runtime.atomic import write_atomically

POSTGRES_VARIABLE = "LINERNOTES_POSTGRES_URL"
_WITH_DRIVER = f"{POSTGRES_VARIABLE}_FOR_DAGSTER"


def dagster_folder(home: Home) -> Path:
    folder = home.path / "dagster"
    if not (folder / "dagster.yaml").exists():
        folder.mkdir(exist_ok=True)
        write_atomically(folder / "dagster.yaml", (files(__package__) / "dagster.yaml").read_text("utf-8"))
    return _with_postgres(folder) if home.settings.storage.history == "postgres" else folder


def _with_postgres(own: Path) -> Path:
    """A folder whose dagster.yaml is the user's with another storage. The SQLite history stays as it is."""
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
    """Dagster would retry for a while, and then give a stack trace."""
    import psycopg2

    try:
        psycopg2.connect(os.environ[POSTGRES_VARIABLE], connect_timeout=10).close()
    except psycopg2.OperationalError as error:
        raise LinernotesError(f"Cannot open Dagster's history in PostgreSQL: {error}") from None
    except psycopg2.Error:  # whose message would quote the password
        raise LinernotesError(f"{POSTGRES_VARIABLE} is not a valid URL") from None


def open_instance(home: Home) -> dg.DagsterInstance:
    with home.store.lock("dagster"):  # two processes must not both create its databases
        folder = dagster_folder(home)
        if home.settings.storage.history == "postgres":
            _check_postgres()
        instance = dg.DagsterInstance.local_temp(str(folder))  # given a folder, it is not temporary
        instance.event_log_storage, instance.schedule_storage  # noqa: B018 - they are created on first use
        fail_killed_runs(home.store, instance, Names())
    return instance
