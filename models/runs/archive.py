"""A model as one file: an uncompressed ZIP of its folder's JSON and safetensors, and `RUN.json`."""

import json
import re
import shutil
import zipfile
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Json, StringConstraints, ValidationError

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.models.captioners.interface import CaptionModel, Recipe
from linernotes.models.captioners.stored_files import (
    CHECKSUMS_FILE,
    PART_NAME,
    RECIPE_FILE,
    RESULT_FILE,
    DamagedModel,
    checksums_of,
    parts_of,
    require_whole,
)
from linernotes.models.runs.folders import IMPORTING, remove_run_folder
from linernotes.models.runs.pointers import RUN_ID, Pointers
from linernotes.models.runs.promotion import POINTERS_LOCK
from linernotes.models.runs.registry import Run, folder_of, forget_run, read_run, record_run
from linernotes.models.training.records import TrainingResult
from linernotes.runtime.atomic import replacing
from linernotes.runtime.causes import one_line
from linernotes.runtime.digest import digest
from linernotes.runtime.plugins import is_plugin
from linernotes.settings.model_kinds import KINDS
from linernotes.warehouse.queries import records
from linernotes.warehouse.store import Store

_ORIGIN_FILE = "RUN.json"
_REQUIRED = (_ORIGIN_FILE, CHECKSUMS_FILE, RECIPE_FILE, RESULT_FILE)
_MODALITIES = {name for kind in KINDS.values() for name in kind.modalities}
_MOST_FILES = 32
_LARGEST_TEXT = 1 << 30
# Settings by which `transformers` would fetch or import code, or open a file elsewhere.
_REACHES_OUT = re.compile(r"auto_map|custom_.*|quantization.*|.*implementation.*|.*_files?|trust_remote_code")

_Id = Annotated[str, StringConstraints(pattern=f"^{RUN_ID.pattern}$")]


class _Origin(BaseModel):
    """What `training_runs` knows and the model's folder does not."""

    format: Literal[1] = 1
    run_id: _Id
    training_set_id: _Id
    settings: Json[dict[str, Any]]
    code_version: Annotated[str, StringConstraints(max_length=500)]


class _Refused(Exception):
    """Why a file is not imported."""


def export_run(store: Store, run: Run, file: Path) -> None:
    require_whole(run.folder)
    if file.is_dir() or not file.parent.is_dir():
        raise LinernotesError(f"Cannot write {file}: name a file in a folder that exists")
    if file.exists() and not _is_export(file):
        raise LinernotesError(f"{file} exists and is no exported model, so it is not replaced")
    with store.connect() as db:
        [row] = records(db, "FROM stored.training_runs WHERE run_id = ?", run.id)
    with replacing(file) as scratch, zipfile.ZipFile(scratch, "w", strict_timestamps=False) as archive:
        archive.writestr(_ORIGIN_FILE, _Origin(**row).model_dump_json(round_trip=True, indent=2))
        archive.writestr(CHECKSUMS_FILE, checksums_of(run.folder))
        for part in parts_of(run.folder):
            archive.write(part, part.name)


def import_run(home: Home, file: Path) -> Run:
    """Stores the model once it has passed every check. It becomes current only if no other is."""
    if not file.is_file():
        raise LinernotesError(f"{file} is not a file")
    store, pointers = home.store, Pointers(home.path)
    scratch = pointers.folder / IMPORTING
    with store.lock("asset-captioner"):  # training may be writing a run of the same id
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        try:
            origin = _unpack(file, scratch)
            run = _store(store, scratch, origin, *_check(scratch, home.settings.model.name))
        except (_Refused, DamagedModel) as error:
            cause = error.fault if isinstance(error, DamagedModel) else error
            raise LinernotesError(f"Cannot import {file}: {cause}") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    with store.lock(POINTERS_LOCK):
        if not pointers.pinned and not read_run(store, pointers.current):
            pointers.make_current(run.id)
    store.publish()
    return run


def _is_export(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return _ORIGIN_FILE in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _unpack(file: Path, folder: Path) -> _Origin:
    try:
        with zipfile.ZipFile(file) as archive:
            _check_members(archive.infolist(), file.stat().st_size)
            origin = _Origin.model_validate_json(archive.read(_ORIGIN_FILE))
            for name in set(archive.namelist()) - {_ORIGIN_FILE}:
                with archive.open(name) as packed, (folder / name).open("xb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except ValidationError as error:
        raise _Refused(f"its {_ORIGIN_FILE} is damaged, or from a later release") from error
    except (zipfile.BadZipFile, EOFError, ValueError, RuntimeError) as error:
        raise _Refused(f"it is damaged, or not from `linernotes model export` ({one_line(error)})") from error
    return origin


def _check_members(members: list[zipfile.ZipInfo], file_size: int) -> None:
    names = [member.filename for member in members]
    for member in members:
        if member.filename not in _REQUIRED and not PART_NAME.fullmatch(member.filename):
            raise _Refused(f"it holds {member.filename[:80]!r}, which is no part of a model")
        if member.compress_type != zipfile.ZIP_STORED:
            raise _Refused(f"{member.filename} is compressed, which `linernotes model export` never does")
        if member.file_size > _LARGEST_TEXT and not member.filename.endswith(".safetensors"):
            raise _Refused(f"{member.filename} is too large")
    if missing := [name for name in _REQUIRED if name not in names]:
        raise _Refused(f"it lacks {missing[0]}")
    if len(set(names)) < len(names) or len(names) > _MOST_FILES:
        raise _Refused("it holds a file twice, or too many files")
    if sum(each.file_size for each in members) > file_size or min(each.header_offset for each in members) < 0:
        raise _Refused("it is damaged: its files do not fit in it")


def _check(folder: Path, named: str) -> tuple[Recipe, TrainingResult]:
    require_whole(folder)
    recipe = Recipe.read(folder)
    if is_plugin(name := recipe.options.name) and name != named:
        raise _Refused(f'it needs the code {name}. If you trust that, set `name = "{name}"` under [model]')
    try:
        result = TrainingResult.model_validate_json((folder / RESULT_FILE).read_bytes())
        for config in folder.glob("*config.json"):
            json.loads(config.read_bytes(), object_hook=_refuse_reaching_out)
    except (ValueError, RecursionError) as error:
        raise _Refused("one of its JSON files cannot be read") from error
    if result.modalities != recipe.modalities or not set(recipe.dimensions) <= set(recipe.modalities):
        raise _Refused("its files disagree on what the model reads")
    if not recipe.modalities or not set(recipe.modalities) <= _MODALITIES:
        raise _Refused("the model reads inputs that this release does not know")
    if recipe.is_runnable:
        CaptionModel.load(folder, "cpu")
    return recipe, result


def _refuse_reaching_out(config: dict[str, Any]) -> dict[str, Any]:
    for key, value in config.items():
        if value and _REACHES_OUT.fullmatch(key):
            raise _Refused(f"its setting {key[:80]!r} names code or files outside it")
    return config


def _store(store: Store, unpacked: Path, origin: _Origin, recipe: Recipe, result: TrainingResult) -> Run:
    """Moves an unpacked model into place, and records its run.

    If another model has its id, the import takes a new one. A damaged model is replaced.
    """
    checksums = (unpacked / CHECKSUMS_FILE).read_text("ascii")
    run_id = origin.run_id
    while known := _whole_run(store, run_id):
        if checksums_of(known.folder) == checksums:
            return known
        run_id = digest(run_id, checksums)
    forget_run(store, run_id)
    remove_run_folder(folder := folder_of(store, run_id))
    folder.mkdir(exist_ok=True)
    for file in list(unpacked.iterdir()):  # it is no run until it is recorded
        file.rename(folder / file.name)
    known_of_it = origin.model_dump(include={"training_set_id", "settings", "code_version"}, round_trip=True)
    return record_run(store, run_id, recipe.options, result, known_of_it)


def _whole_run(store: Store, run_id: str) -> Run | None:
    try:
        if run := read_run(store, run_id):
            require_whole(run.folder)
    except DamagedModel:
        return None
    return run
