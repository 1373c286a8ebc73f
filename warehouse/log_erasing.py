"""Takes values out of Delta's log, which quotes each file's extremes and each overwrite's condition."""

import json
import re
from collections.abc import Set
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.warehouse.checkpoints import edit_first_checkpoint, remove_checkpoints, write_checkpoint
from linernotes.warehouse.checksums import checksum, commit_name
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.storage import write_whole

_COMMIT = re.compile(r"(\d{20})\.json")
_CHECKPOINT = re.compile(r"\d{20}\.checkpoint\.parquet|_last_checkpoint")
# Summaries that other writers add and readers can do without, and what a killed writer left.
_DISPENSABLE = re.compile(r".*\.compacted\.json|.*\.crc|.*#.*|\..*\.partial|_commit_.*\.tmp")


def check_erasable(layout: Layout, name: str) -> None:
    """Refuses a log that `erase_from_log` could not finish with."""
    checksums = layout.checksums(name)
    for file in layout.log(name).glob("*"):
        if not any(form.fullmatch(file.name) for form in (_COMMIT, _CHECKPOINT, _DISPENSABLE)):
            raise LinernotesError(
                f"{layout.log(name) / file.name} is another program's, and a purge cannot erase text from it"
            )
    for version in {*range(layout.first_version(name), layout.version(name) + 1), *_commits(layout, name)}:
        if not (checksums.actions(version) and checksums.is_commit_sound(version, checksums.record(version))):
            raise LinernotesError(f"{layout.commit_file(name, version)} is damaged: restore it from a backup")


def erase_from_log(layout: Layout, name: str) -> None:
    """Leaves values only for the table's current files. It can be called again after a kill."""
    checksums, current = layout.checksums(name), set(layout.data_files(name))
    layout.note_version(name)
    check_erasable(layout, name)
    for version in _commits(layout, name):
        actions, record, commit = checksums.actions(version), checksums.record(version), commit_name(version)
        if sum(_erase(action, current) for action in actions or ()):
            text = "\n".join(json.dumps(action, separators=(",", ":")) for action in actions or ())
            erased = {(checksum(text.encode()), commit)}
            if record:
                checksums.write(version, record | erased)
            write_whole(layout.commit_file(name, version), text)
            checksums.write(version, {pair for pair in record or () if pair[1] != commit} | erased)
    for file in [each.name for each in layout.log(name).glob("*") if _DISPENSABLE.fullmatch(each.name)]:
        (layout.log(name) / file).unlink()
    remove_checkpoints(layout, name)
    edit_first_checkpoint(layout, name, lambda action: _erase(action, current))
    write_checkpoint(layout, name)


def _commits(layout: Layout, name: str) -> list[int]:
    return [int(found[1]) for file in layout.log(name).glob("*") if (found := _COMMIT.fullmatch(file.name))]


def _erase(action: dict[str, Any], current: Set[str]) -> bool:
    """Takes the values out of an action, and returns whether it had any."""
    quoted = [((action.get("commitInfo") or {}).get("operationParameters") or {}).pop("predicate", None)]
    if (file := action.get("add") or action.get("remove")) and file["path"] not in current:
        quoted += [file.pop("stats", None), file.pop("stats_parsed", None)]
    return any(quoted)
