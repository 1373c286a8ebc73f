"""Reading a home's features, now or as of a time."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from os import PathLike
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions, list_inputs, with_vectors
from linernotes.features.dataset.selection import build_dataset
from linernotes.features.dataset.training_set import list_dataset, read_training_set
from linernotes.home import SETTINGS_FILE, Home, locate_home
from linernotes.settings.encoders import IMPORTED
from linernotes.training_data import TrainingData
from linernotes.warehouse.queries import records, scalar, sql_file
from linernotes.warehouse.snapshot import Snapshot

Time = datetime | date | str
"""A time without a zone is UTC, and a date is its first moment. Text is ISO 8601."""


class FeatureStore:
    """A home, for reading. Each call sees the tables as they are then.

    Vectors are those of the encoders in the home's settings, unless a stored encoder's name or version
    is given.
    """

    def __init__(
        self,
        home: PathLike[str] | str | None = None,
        *,
        audio_encoder: str | None = None,
        tag_encoder: str | None = None,
    ) -> None:
        path = locate_home(Path(home) if home else None)
        if not (path / SETTINGS_FILE).exists():
            raise LinernotesError(f"{path} is not a Linernotes home: create one with `linernotes init`")
        self._home = Home(path)
        usual = self._home.encoders
        self._encoders = EncoderVersions(
            self._stored_version("audio_embeddings", audio_encoder) if audio_encoder else usual.audio,
            self._stored_version("tag_embeddings", tag_encoder) if tag_encoder else usual.tags,
            usual.audio_tags,
        )

    def track_features(self, track_ids: Iterable[str], *, as_of: Time | None = None) -> pa.Table:
        """A row per id, in the order given. What a track lacks is null, and `audio_status` says why."""
        with self._connect(as_of) as db:
            _register_ids(db, track_ids)
            return db.sql(
                sql_file(__name__, "track_features"), params=[self._encoders.audio]
            ).to_arrow_table()

    def playlist_features(
        self, playlist_ids: Iterable[str], *, source: str | None = None, as_of: Time | None = None
    ) -> pa.Table:
        """A row per playlist that exists, or existed at `as_of`, in the order given."""
        with self._connect(as_of) as db:
            _register_ids(db, playlist_ids)
            db.execute(
                """CREATE TEMP TABLE chosen AS FROM playlists
                WHERE playlist_id IN (SELECT id FROM asked) AND source = coalesce(?, source)""",
                [source],
            )
            db.register("listed", list_inputs(db, "chosen", self._encoders))
            listed = db.sql("""SELECT source, playlist_id, title, description, observed_at, track_ids,
                    listed.* EXCLUDE (source, playlist_id)
                FROM asked JOIN chosen ON playlist_id = id JOIN listed USING (source, playlist_id)
                ORDER BY position, source""").to_arrow_table()
            return with_vectors(db, listed, self._encoders)

    def training_set(self, *, as_of: Time | None = None) -> TrainingData:
        """The playlists of now or of `as_of`, filtered and split by the home's settings."""
        snapshot = self._home.store.snapshot()
        with snapshot.connect(_utc(as_of)) as db:
            db.register("rebuilt", build_dataset(db, self._home.settings.dataset))
            db.execute("CREATE OR REPLACE VIEW dataset AS FROM rebuilt")
            return _training_data(db, snapshot, self._encoders)

    def training_set_of(self, run_id: str) -> TrainingData:
        """The very rows on which a training run learned, whatever has been stored or vacuumed since."""
        store = self._home.store
        with store.connect() as db:
            recorded = scalar(db, "SELECT training_set_id FROM training_runs WHERE run_id = ?", run_id)
        if recorded is None:
            raise LinernotesError(f"There is no training run {run_id!r}: see the view `training_runs`")
        training_set = read_training_set(store, recorded)
        snapshot = store.snapshot(training_set.table_versions)
        if not snapshot.is_whole():
            raise LinernotesError(
                f"Files that run {run_id} was trained from are lost: see `linernotes maintain`"
            )
        with snapshot.connect() as db:
            return _training_data(db, snapshot, training_set.encoders)

    def _connect(self, as_of: Time | None) -> DuckDBPyConnection:
        store = self._home.store
        return store.connect() if as_of is None else store.snapshot().connect(_utc(as_of))

    def _stored_version(self, view: str, encoder: str) -> str:
        with self._home.store.connect() as db:
            stored = records(db, f"SELECT DISTINCT encoder, encoder_version FROM {view} ORDER BY ALL")
        matching = [
            row["encoder_version"] for row in stored if {encoder, IMPORTED + encoder} & set(row.values())
        ]
        if len(matching) != 1:
            choices = ", ".join(row["encoder_version"] for row in stored) or "none"
            raise LinernotesError(
                f"{encoder!r} does not name one encoder version in {view}, which has {choices}"
            )
        return matching[0]


def _training_data(db: DuckDBPyConnection, snapshot: Snapshot, encoders: EncoderVersions) -> TrainingData:
    return TrainingData(snapshot, encoders, list_dataset(db, encoders, "split IS NOT NULL"))


def _register_ids(db: DuckDBPyConnection, ids: Iterable[str]) -> None:
    listed = [ids] if isinstance(ids, str) else [str(each) for each in ids]
    db.register(
        "asked", pa.table({"id": pa.array(listed, pa.string()), "position": pa.arange(0, len(listed))})
    )


def _utc(when: Time | None) -> datetime | None:
    if when is None:
        return None
    if not isinstance(when, date):
        try:
            when = datetime.fromisoformat(str(when))
        except ValueError as error:
            raise LinernotesError(
                f"as_of is {when!r}: write it as 2021-03-25 or 2021-03-25T10:00Z"
            ) from error
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
