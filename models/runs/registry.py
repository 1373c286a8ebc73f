"""Training runs as the warehouse records them. Torch is imported only if there is work to do."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.training_set import (
    TrainingSet,
    example_digests,
    read_training_set,
    require_every_split,
)
from linernotes.models.captioners.interface import Recipe
from linernotes.models.captioners.stored_files import is_finished, require_whole
from linernotes.models.runs.folders import remove_run_folder, run_folders
from linernotes.models.runs.pointers import Pointers
from linernotes.models.training.records import TrainingResult
from linernotes.runtime.digest import digest
from linernotes.runtime.plugins import is_plugin, plugin_version
from linernotes.runtime.source_code import source_digest
from linernotes.settings.dataset import DatasetOptions
from linernotes.settings.model_kinds import kind_of
from linernotes.settings.models import ModelOptions, TrainingOptions, run_settings
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.snapshot import Snapshot
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import (
    EDITOR_SCORES,
    PREDICTIONS,
    SCORES,
    SUGGESTED_CAPTIONS,
    TRAINING_EPOCHS,
    TRAINING_RUNS,
)

UNTRAINED = "untrained"
"""The `run_id` of captions that were written without training."""
_WRITERS = ("checking", "composing", "language_model", "publishing", "taken")
WRITING_CODE = (*(f"models.captioners.{each}" for each in _WRITERS), "features.profiles", "features.text")
"""What every published caption depends on, since any is checked, and the composer may stand in."""
_NETWORK_CODE = ("models.captioners.beam_search", "models.captioners.neural", "models.training")


@dataclass(frozen=True)
class Run:
    id: str
    model: str
    modalities: list[str]
    encoders: EncoderVersions
    training_set_id: str | None
    """None if it was imported, and this home lacks its examples."""
    folder: Path
    code_version: str

    @property
    def needs_naming(self) -> bool:
        """Whether it calls a server or a user's code, and so may run only while the settings name it."""
        return self.model == "llm" or is_plugin(self.model)


def model_code(name: str) -> str:
    """A digest of the code that trains and runs one kind of model, for the keys that cache its work."""
    kind = kind_of(name)
    module = kind.captioner.removeprefix("linernotes.").partition(":")[0]
    if kind.is_neural:
        texts = ("features.text.captions", "features.text.masking")
        return source_digest(module.rpartition(".")[0], *_NETWORK_CODE, *texts)
    ours = source_digest(module, *WRITING_CODE)
    return f"{ours}+{plugin_version(name)}" if is_plugin(name) else ours


def train_if_new(
    store: Store,
    training_set: TrainingSet,
    dataset: DatasetOptions,
    model: ModelOptions,
    options: TrainingOptions,
    is_only_trainer: bool = True,
) -> tuple[Run, bool]:
    """The run for these examples and settings, and whether it had to be trained."""
    model, options = model.resolved(), options.resolved(model.kind)
    run_id = digest(training_set.id, run_settings(model, options, whole=False), model_code(model.name))
    if known := read_run(store, run_id):
        require_whole(known.folder)
        return known, False
    from linernotes.models.training.fitting import train

    folder = folder_of(store, run_id)
    forget_run(store, run_id)
    if is_only_trainer:
        _clear_abandoned(store, folder)
    result = train(
        folder, training_set.examples(store, model.kind.modalities), training_set.encoders, model, options
    )
    origin = {
        "training_set_id": training_set.id,
        "settings": json.dumps(run_settings(model, options) | {"dataset": dataset.model_dump()}),
        "code_version": f"{version('linernotes')}+{model_code(model.name)}",
    }
    return record_run(store, run_id, model, result, origin), True


def forget_run(store: Store, run_id: str) -> None:
    """Drops the rows of a deleted model, before another takes its id."""
    for table in (TRAINING_RUNS, SCORES, EDITOR_SCORES, PREDICTIONS, SUGGESTED_CAPTIONS):
        store.replace(table, table.rows([]), run_id)


def record_run(
    store: Store, run_id: str, model: ModelOptions, result: TrainingResult, origin: Mapping[str, str]
) -> Run:
    """Stores a run's rows, which makes it exist. Its folder must be finished."""
    epochs = [{"run_id": run_id, **epoch.model_dump()} for epoch in result.history.epochs]
    store.replace(TRAINING_EPOCHS, TRAINING_EPOCHS.rows(epochs), run_id)
    row = {"run_id": run_id, "model": model.name, "decoder": model.decoder or None}
    store.replace(TRAINING_RUNS, TRAINING_RUNS.rows([{**row, **origin, **result.summary()}]), run_id)
    return require_run(store, run_id)


def _clear_abandoned(store: Store, keep: Path) -> None:
    """Removes the gigabytes of killed runs whose settings or examples have since changed."""
    recorded = _recorded_ids(store)
    for folder in run_folders(keep.parent):
        if folder != keep and folder.name not in recorded and not is_finished(folder):
            remove_run_folder(folder)


def current_run_id(store: Store) -> str:
    """The current run's id, or an empty text if no model has been trained."""
    return Pointers(store.layout.root).current


def current_run(store: Store) -> Run:
    run = read_run(store, current_run_id(store))
    if run is None:
        raise LinernotesError(
            f"{store.layout.root} has no trained model: import playlists, then run `linernotes run`"
        )
    return run


def share_changed(store: Store, encoders: EncoderVersions, named: str = "") -> float | None:
    """The share of examples that are new, changed or gone since a model was last trained.

    1 if there is no model for these encoders and today's code, and None if there is too little to train one.
    `named` is the model in the settings.
    """
    with store.connect() as db:
        try:
            require_every_split(db)
        except LinernotesError:
            return None
        now = example_digests(db, encoders).to_pylist()
    held_back = Pointers(store.layout.root).held_back
    try:
        run = read_run(store, held_back.run_id if held_back else current_run_id(store))
        if not run or (is_plugin(run.model) and run.model != named):
            return 1
        code = model_code(run.model)
    except LinernotesError:
        return 1
    snapshot = training_snapshot(store, run)
    if not snapshot or not run.code_version.endswith(code):
        return 1
    with snapshot.connect() as db:
        then = example_digests(db, run.encoders).to_pylist()
    old, new = ({(row["source"], row["playlist_id"]): row for row in rows} for rows in (then, now))
    changed = [old.get(key) != new.get(key) or encoders != run.encoders for key in old.keys() | new.keys()]
    return sum(changed) / len(changed)


def training_snapshot(store: Store, run: Run) -> Snapshot | None:
    """The tables as the run learned from them. None if this home does not have them whole."""
    if run.training_set_id is None:
        return None
    snapshot = store.snapshot(read_training_set(store, run.training_set_id).table_versions)
    return snapshot if snapshot.is_whole() else None


def unseen_by(store: Store, run: Run, listed: pa.Table) -> pa.Table:
    """Keeps the playlists that the run is not known to have learned from. A split can change."""
    if not (snapshot := training_snapshot(store, run)):
        return listed
    with snapshot.connect() as db:
        learned = set(db.sql("SELECT source, playlist_id FROM dataset WHERE split = 'train'").fetchall())
    keys = zip(listed["source"].to_pylist(), listed["playlist_id"].to_pylist(), strict=True)
    return listed.filter(pa.array([key not in learned for key in keys], pa.bool_()))


def folder_of(store: Store, run_id: str) -> Path:
    return Pointers(store.layout.root).folder / run_id


def find_run_id(store: Store, prefix: str) -> str:
    """The one recorded run id that starts with `prefix`."""
    found = [run_id for run_id in _recorded_ids(store) if prefix and run_id.startswith(prefix.lower())]
    if not found:
        raise LinernotesError(f"There is no run {prefix!r}: see `linernotes model list`")
    if len(found) > 1:
        raise LinernotesError(f"{prefix!r} could be any of {', '.join(found)}: give more of the id")
    return found[0]


def _recorded_ids(store: Store) -> list[str]:
    with store.connect() as db:
        return scalar(db, "SELECT list(run_id ORDER BY run_id) FROM stored.training_runs") or []


def require_run(store: Store, run_id: str) -> Run:
    if run := read_run(store, run_id):
        return run
    raise LinernotesError(f"The model of run {run_id} is gone: choose another from `linernotes model list`")


def read_run(store: Store, run_id: str) -> Run | None:
    """The run of this id, or None unless it is recorded and its folder is finished."""
    folder = folder_of(store, run_id)
    with store.connect() as db:
        query = "FROM stored.training_runs LEFT JOIN training_sets USING (training_set_id) WHERE run_id = ?"
        rows = records(db, query, run_id)
    if not rows or not is_finished(folder):
        return None
    row, has_examples = rows[0], rows[0]["table_versions"] is not None
    return Run(
        run_id,
        row["model"],
        row["modalities"],
        EncoderVersions.of(row) if has_examples else Recipe.read(folder).encoders,
        row["training_set_id"] if has_examples else None,
        folder,
        row["code_version"],
    )
