"""Training runs as the warehouse records them. Torch is imported only if there is work to do."""

import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.training_set import (
    TrainingSet,
    example_digests,
    read_training_set,
    require_every_split,
)
from linernotes.models.captioners.stored_files import RESUME_FILE
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.runtime.plugins import is_plugin, plugin_version
from linernotes.runtime.source_code import source_digest
from linernotes.settings.dataset import DatasetOptions
from linernotes.settings.model_kinds import kind_of
from linernotes.settings.models import ModelOptions, TrainingOptions, run_settings
from linernotes.warehouse.queries import records
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import (
    EDITOR_SCORES,
    PREDICTIONS,
    SCORES,
    SUGGESTED_CAPTIONS,
    TRAINING_EPOCHS,
    TRAINING_RUNS,
)


@dataclass(frozen=True)
class Run:
    id: str
    model: str
    modalities: list[str]
    encoders: EncoderVersions
    training_set_id: str
    folder: Path
    code_version: str


def model_code(name: str) -> str:
    """A digest of the code that trains and runs one kind of model, for the keys that cache its work."""
    kind = kind_of(name)
    own = kind.captioner.removeprefix("linernotes.").partition(":")[0]
    folder = own.rpartition(".")[0]
    shared = (
        ["captioners.beam_search", "captioners.neural", "training"]
        if kind.is_neural
        else ["captioners.fact_check", "captioners.mentions"]
    )
    features = ["features.text.captions", "features.text.masking" if kind.is_neural else "features.profiles"]
    ours = source_digest(
        own if folder == "models.captioners" else folder, *(f"models.{each}" for each in shared), *features
    )
    return f"{ours}+{plugin_version(name)}" if is_plugin(name) else ours


def train_if_new(
    store: Store,
    training_set: TrainingSet,
    dataset: DatasetOptions,
    model: ModelOptions,
    options: TrainingOptions,
) -> bool:
    """Makes the model for these examples and settings the current one. Returns whether it had to train."""
    model, options = model.resolved(), options.resolved(model.kind)
    settings = run_settings(model, options)
    run_id = digest(training_set.id, run_settings(model, options, whole=False), model_code(model.name))
    known = read_run(store, run_id)
    # A model whose folder was deleted is trained again.
    if must_train := not (known and known.folder.exists()):
        from linernotes.models.training.fitting import train

        folder = _models(store) / run_id
        for table in (SCORES, EDITOR_SCORES, PREDICTIONS, SUGGESTED_CAPTIONS):  # of weights that are no more
            store.replace(table, table.rows([]), run_id)
        for abandoned in set(_models(store).glob(f"*/{RESUME_FILE}")) - {folder / RESUME_FILE}:
            abandoned.unlink()  # gigabytes, from a killed run whose settings or examples have since changed
        result = train(
            folder, training_set.examples(store, model.kind.modalities), training_set.encoders, model, options
        )
        epochs = [{"run_id": run_id, **epoch.model_dump()} for epoch in result.history.epochs]
        store.replace(TRAINING_EPOCHS, TRAINING_EPOCHS.rows(epochs), run_id)
        row = {
            "run_id": run_id,
            "model": model.name,
            "decoder": model.decoder or None,
            "training_set_id": training_set.id,
            "settings": json.dumps(settings | {"dataset": dataset.model_dump()}),
            "code_version": f"{version('linernotes')}+{model_code(model.name)}",
            **result.summary(),
        }
        store.replace(TRAINING_RUNS, TRAINING_RUNS.rows([row]), run_id)
    write_atomically(_models(store) / "current", run_id)
    return must_train


def current_run_id(store: Store) -> str:
    """Empty if no model has been trained."""
    pointer = _models(store) / "current"
    return pointer.read_text(encoding="utf-8").strip() if pointer.exists() else ""


def current_run(store: Store) -> Run:
    run = read_run(store, current_run_id(store))
    if run is None:
        raise LinernotesError(
            f"{store.layout.root} has no trained model: import playlists, then run `linernotes run`"
        )
    return run


def share_changed(store: Store, encoders: EncoderVersions) -> float | None:
    """The share of examples that are new, changed or gone since the current model was trained.

    1 if there is no model for these encoders and today's code, and None if there is too little to train one.
    """
    with store.connect() as db:
        try:
            require_every_split(db)
        except LinernotesError:
            return None
        now = example_digests(db, encoders).to_pylist()
    try:
        run = current_run(store)
        code = model_code(run.model)
    except LinernotesError:
        return 1
    snapshot = store.snapshot(read_training_set(store, run.training_set_id).table_versions)
    if not snapshot.is_whole() or not run.code_version.endswith(code):
        return 1
    with snapshot.connect() as db:
        then = example_digests(db, run.encoders).to_pylist()
    old, new = ({(row["source"], row["playlist_id"]): row for row in rows} for rows in (then, now))
    changed = [old.get(key) != new.get(key) or encoders != run.encoders for key in old.keys() | new.keys()]
    return sum(changed) / len(changed)


def _models(store: Store) -> Path:
    return store.layout.root / "models"


def read_run(store: Store, run_id: str) -> Run | None:
    with store.connect() as db:
        query = "FROM stored.training_runs JOIN training_sets USING (training_set_id) WHERE run_id = ?"
        for row in records(db, query, run_id):
            return Run(
                run_id,
                row["model"],
                row["modalities"],
                EncoderVersions.of(row),
                row["training_set_id"],
                _models(store) / run_id,
                row["code_version"],
            )
    return None
