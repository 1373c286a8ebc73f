"""Says in one line why something failed, for the terminal, the run log and alerts."""

import re
from collections.abc import Mapping
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import printable

INTERRUPTED = "The work was interrupted. Run it again to go on from where it stopped"
# Delta, DuckDB, SQLite and safetensors each wrap the system's error in one of their own.
_DISK_FULL = re.compile("No space left on device|disk is full|Disk quota exceeded")
# DuckDB does not always say which file it could not read.
_DAMAGED = re.compile(r"TProtocolException|don't know what type|(?:Error|Exception): .*/tables/\w+/part-")
_DAMAGED_SQLITE = re.compile("file is not a database|database disk image is malformed|malformed database")
_CLASS_NAME = re.compile(r"\b(?:\w+\.)*[A-Z]\w+(?:Error|Exception): ")


class Explained(LinernotesError):
    """A failure whose message is already a plain cause, such as that of a Dagster run."""


def one_line(error: BaseException | str) -> str:
    """An error's message on one line, without class names or DuckDB's excerpt of the query."""
    message = _CLASS_NAME.sub("", str(error).partition("\n\nLINE")[0])
    return " ".join(printable(message).split()) or "interrupted"


def is_interruption(error: BaseException) -> bool:
    """Whether the error is Ctrl-C, which DuckDB turns into an error of its own."""
    return isinstance(error, KeyboardInterrupt) or str(error) in ("Query interrupted", INTERRUPTED)


def damaged_history(home: str = "the home's ") -> str:
    return (
        f"Dagster's history is damaged: delete the folders `history` and `schedules` in {home}dagster. "
        "The tables and models lose nothing, but schedules that you turned on in the UI go off"
    )


def plain_cause(error: BaseException) -> str | None:
    """The cause of a fault in the input, the settings or the machine. None for a bug."""
    if is_interruption(error):
        return INTERRUPTED
    if isinstance(error, Explained):
        return str(error)
    if _DISK_FULL.search(str(error)):
        return f"The disk is full: free some space and try again ({one_line(error)[:300]})"
    if str(error).startswith("Out of Memory Error"):  # DuckDB's advice names settings that are ours to set
        return "A query ran out of memory: raise `memory_gb` under [storage] in linernotes.toml"
    if "disk I/O error" in str(error):  # all that SQLite says if it has no room for its journal
        return "The disk is full or failing: Dagster's history in the home cannot be written"
    if _DAMAGED_SQLITE.search(str(error)):
        return damaged_history()
    if _DAMAGED.search(str(error)) and "linernotes maintain" not in str(error):
        return f"{one_line(error)}. A stored file may be damaged: `linernotes maintain` finds it"
    expected = isinstance(error, LinernotesError | OSError) or "duckdb" in type(error).__module__
    return one_line(error) if expected and not isinstance(error, BrokenPipeError) else None


def complaint(problem: Mapping[str, Any]) -> str:
    """What pydantic found wrong with one value, without the name of our class."""
    if problem["type"] in ("model_type", "dataclass_type"):
        return "it should be a set of named values"
    return problem["msg"].removeprefix("Value error, ")
