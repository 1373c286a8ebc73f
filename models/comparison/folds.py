"""Deals the kept playlists into folds by id, with copies in the fold of their original."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.features.dataset.copies import find_originals
from linernotes.features.dataset.inputs import EncoderVersions, model_inputs
from linernotes.features.dataset.splits import draw_of
from linernotes.features.dataset.training_set import TOLD_APART_BY, Example, list_dataset
from linernotes.runtime.digest import digest


@dataclass(frozen=True)
class Member:
    source: str
    playlist_id: str
    test_set: str
    example: Example
    digest: str


@dataclass(frozen=True)
class Fold:
    number: int
    train: list[Member]
    validation: list[Member]
    test: list[Member]

    @property
    def digest(self) -> str:
        return digest(
            [[member.digest for member in split] for split in (self.train, self.validation, self.test)]
        )


def deal_folds(db: DuckDBPyConnection, encoders: EncoderVersions, seed: int, count: int) -> list[Fold]:
    """Splits the kept playlists into `count` folds.

    With five, the first is the usual 60/20/20 split. It alone tests the other test sets.
    If every playlist came with its split, as in PlayNTell's release, those splits are the only fold.
    """
    listed = list_dataset(db, encoders, "split IS NOT NULL")
    originals = find_originals(db, listed)

    def groups(query: str) -> set[str]:
        return {originals.get(key, key) for (key,) in db.execute(query).fetchall()}

    train_only = groups("SELECT DISTINCT playlist_id FROM stored.playlist_snapshots WHERE train_only")
    train_only |= groups("SELECT playlist_id FROM dataset WHERE is_approved")
    tested_apart = groups("SELECT playlist_id FROM dataset WHERE test_set != 'internal'")
    came_split = listed.num_rows and not groups("""SELECT playlist_id FROM dataset WHERE split IS NOT NULL
        EXCEPT SELECT playlist_id FROM stored.playlist_snapshots WHERE fixed_split IS NOT NULL""")
    folds = [Fold(number, [], [], []) for number in range(1, 2 if came_split else count + 1)]
    for row, inputs in zip(listed.to_pylist(), model_inputs(db, listed, encoders), strict=True):
        hashed = digest([row[name] for name in TOLD_APART_BY], inputs.profile.to_row())
        example = Example.of(row, inputs)
        member = Member(row["source"], row["playlist_id"], row["test_set"] or "internal", example, hashed)
        group = originals.get(member.playlist_id, member.playlist_id)
        if came_split or group in tested_apart:
            getattr(folds[0], row["split"] if came_split else "test").append(member)
            continue
        tests_in = int(draw_of(group, seed) * count)
        for index, fold in enumerate(folds):
            held_out = {index: fold.test, (index + 1) % count: fold.validation}
            (fold.train if group in train_only else held_out.get(tests_in, fold.train)).append(member)
    if not all(fold.validation and fold.train for fold in folds):
        raise LinernotesError(
            f"Too few playlists for {count} folds: {listed.num_rows} are kept, and a fold is empty. "
            "Import more playlists with descriptions, or lower `folds` under [comparison]"
        )
    return folds
