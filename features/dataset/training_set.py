"""A training set is a recipe: table versions and encoder versions, from which its rows are read."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, PlaylistInputs, list_inputs, model_inputs
from linernotes.features.dataset.stored import update_dataset
from linernotes.features.dataset.verifying import TRAINING_TABLES, verified
from linernotes.features.text.captions import Caption
from linernotes.runtime.digest import digest
from linernotes.settings.dataset import DatasetOptions
from linernotes.warehouse.memos import Memo, commits
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import TRAINING_SETS

TOLD_APART_BY = ("source", "playlist_id", "caption", "masked_caption", "owner", "inputs_hash")


class TooFewPlaylists(LinernotesError):
    """A split has no playlists."""


@dataclass(frozen=True)
class Example:
    inputs: PlaylistInputs
    caption: Caption
    masked_caption: Caption
    author: str | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any], inputs: PlaylistInputs) -> "Example":
        return cls(inputs, Caption.parse(row["caption"]), Caption.parse(row["masked_caption"]), row["owner"])


@dataclass(frozen=True)
class TrainingSet:
    id: str
    table_versions: dict[str, int]
    encoders: EncoderVersions
    n_train: int
    n_validation: int

    def examples(self, store: Store, modalities: Collection[str]) -> tuple[list[Example], list[Example]]:
        """The training and the validation examples."""
        with verified(store.layout, store.snapshot(self.table_versions), TRAINING_TABLES).connect() as db:
            listed = list_dataset(db, self.encoders, "split IN ('train', 'validation')")
            inputs = model_inputs(db, listed, self.encoders, modalities)
        splits: dict[str, list[Example]] = {"train": [], "validation": []}
        captions = listed.select(["split", "caption", "masked_caption", "owner"]).to_pylist()
        for row, given in zip(captions, inputs, strict=True):
            splits[row["split"]].append(Example.of(row, given))
        return splits["train"], splits["validation"]


def list_dataset(db: DuckDBPyConnection, encoders: EncoderVersions, condition: str) -> pa.Table:
    """Lists inputs, captions and splits for the rows of `dataset` that meet an SQL condition."""
    db.execute(f"""CREATE OR REPLACE TEMP TABLE chosen AS
        SELECT source, playlist_id, track_ids, playlists.n_tracks, split, test_set, caption, masked_caption,
            owner
        FROM playlists JOIN dataset USING (source, playlist_id) WHERE {condition}""")
    db.register("listed", list_inputs(db, "chosen", encoders))
    return db.sql("""SELECT listed.*, split, test_set, caption, masked_caption, owner
        FROM listed JOIN chosen USING (source, playlist_id) ORDER BY source, playlist_id""").to_arrow_table()


def example_digests(db: DuckDBPyConnection, encoders: EncoderVersions) -> pa.Table:
    """The columns that tell one training or validation example from another."""
    listed = list_dataset(db, encoders, "split IN ('train', 'validation')")
    return listed.select(["split", *TOLD_APART_BY])


def profiles_digest(db: DuckDBPyConnection, condition: str) -> str | None:
    """A digest of the stored profiles, for the rows of `dataset` that meet an SQL condition."""
    query = f"""SELECT md5(string_agg(inputs_hash ORDER BY source, playlist_id))
        FROM playlist_profiles SEMI JOIN (FROM dataset WHERE {condition}) USING (source, playlist_id)"""
    return scalar(db, query)


def pin_training_set(store: Store, encoders: EncoderVersions, options: DatasetOptions) -> TrainingSet:
    """Records today's training set, unless one with the same examples is already recorded."""
    with store.lock("pins"):  # a vacuum waits until these versions are recorded
        return _pin(store, encoders, update_dataset(store, options))


def _pin(store: Store, encoders: EncoderVersions, versions: Mapping[str, int]) -> TrainingSet:
    snapshot = verified(store.layout, store.snapshot(versions), TRAINING_TABLES)
    read = commits(store.layout, TRAINING_TABLES, versions)
    memo = Memo(store.layout, "pinned-examples", read, astuple(encoders))
    if not (found := memo.read()):
        with snapshot.connect() as db:
            require_every_split(db)
            content = example_digests(db, encoders).drop_columns(["source", "playlist_id"]).to_pydict()
            profiles = profiles_digest(db, "split IN ('train', 'validation')")
        memo.write(found := {"id": digest(content, astuple(encoders), profiles), **Counter(content["split"])})
    row = {
        "training_set_id": found["id"],
        "table_versions": json.dumps(versions, sort_keys=True),
        **encoders.as_row(),
        "n_train": found["train"],
        "n_validation": found["validation"],
    }
    store.append_new(TRAINING_SETS, TRAINING_SETS.rows([row]))
    pinned = read_training_set(store, str(row["training_set_id"]))
    if store.snapshot(pinned.table_versions).is_whole():
        return pinned
    # Its files were lost to damage, and today's tables give the same examples.
    store.replace(TRAINING_SETS, TRAINING_SETS.rows([row]), pinned.id)
    return read_training_set(store, pinned.id)


def read_training_set(store: Store, training_set_id: str) -> TrainingSet:
    with store.connect() as db:
        rows = records(db, "SELECT * FROM training_sets WHERE training_set_id = ? LIMIT 1", training_set_id)
    if not rows:
        raise LinernotesError(f"The training set {training_set_id} is in another home, or was lost")
    [row] = rows
    versions, encoders = json.loads(row["table_versions"]), EncoderVersions.of(row)
    return TrainingSet(training_set_id, versions, encoders, row["n_train"], row["n_validation"])


def require_every_split(db: DuckDBPyConnection) -> None:
    sizes = Counter(dict(db.execute("SELECT split, count(*) FROM dataset GROUP BY split").fetchall()))
    if not (sizes["train"] and sizes["validation"] and sizes["test"]):
        described = scalar(db, "SELECT count(caption) FROM dataset")
        raise TooFewPlaylists(
            f"Too few playlists to split: {described} of {sizes.total()} have a description, which gives "
            f"{sizes['train']} to train, {sizes['validation']} to validate and {sizes['test']} to test. "
            "Each split needs at least one, and copies share a split: import more playlists with descriptions"
        )
