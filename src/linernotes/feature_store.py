"""Reading a home's features, now or as of a time."""

import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import EncoderVersions
from linernotes.features.dataset.selection import build_dataset
from linernotes.features.dataset.training_set import list_dataset, read_training_set
from linernotes.features.dataset.verifying import FEATURE_TABLES, TRAINING_TABLES, verified
from linernotes.features.online.index import Index, Loaded, Recipe
from linernotes.features.online.narrowing import narrow_to_playlists
from linernotes.features.online.playlists import PlaylistRecipe
from linernotes.features.online.times import Time, microseconds, utc
from linernotes.features.online.track_layers import KEY_COLUMNS
from linernotes.features.online.tracks import TrackRecipe
from linernotes.home import Home, locate_home, stored_settings
from linernotes.settings.encoders import IMPORTED
from linernotes.training_data import TrainingData
from linernotes.warehouse import catalog
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from linernotes.features.search.searcher import Searcher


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
        path = locate_home(home)
        stored_settings(path)  # a reader creates no home
        self._home = Home(path)
        usual = self._home.encoders
        self._encoders = EncoderVersions(
            self._stored_version("audio_embeddings", audio_encoder) if audio_encoder else usual.audio,
            self._stored_version("tag_embeddings", tag_encoder) if tag_encoder else usual.tags,
            usual.audio_tags,
        )
        self._track_recipe = TrackRecipe(self._encoders.audio)
        self._playlist_recipe = PlaylistRecipe(self._encoders)
        self._tracks = Index(self._home.store, self._track_recipe, KEY_COLUMNS)
        self._playlists = Index(self._home.store, self._playlist_recipe)

    def track_features(
        self, track_ids: Iterable[str], *, as_of: Time | Iterable[Time] | None = None
    ) -> pa.Table:
        """A row per id, in the order given. What a track lacks is null, and `audio_status` says why.

        `as_of` is one time, or one for each id.
        """
        ids = _listed(track_ids)
        times = None if as_of is None else microseconds(as_of, len(ids))
        if tracks := self._tracks.current(lambda held, keys: held.are_untouched(ids, keys)):
            return tracks.features(ids, times)
        return self._passing_index(self._track_recipe, self._home.store.snapshot(), ids).features(ids, times)

    def playlist_features(
        self, playlist_ids: Iterable[str], *, source: str | None = None, as_of: Time | None = None
    ) -> pa.Table:
        """A row per playlist that exists, or existed at `as_of`, in the order given."""
        ids = _listed(playlist_ids)
        if as_of is None and (playlists := self._playlists.current()) and (tracks := self._tracks.current()):
            return playlists.features(ids, source, tracks)
        snapshot = self._home.store.snapshot()
        with snapshot.connect() as db:
            held = narrow_to_playlists(db, ids)
        playlists = self._passing_index(self._playlist_recipe, snapshot, ids, utc(as_of))
        return playlists.features(ids, source, self._passing_index(self._track_recipe, snapshot, held))

    def playlist_batches(self, *, as_of: Time | None = None, batch_size: int = 32) -> Iterator[pa.Table]:
        """All playlists of now or of `as_of`, a few at a time. `tracks` has their `track_features`, in order.

        What is stored after this call changes no batch.
        """
        size, when, store = _count(batch_size, "batch_size"), utc(as_of), self._home.store
        snapshot = verified(store.layout, store.snapshot(), ("playlist_snapshots", "playlist_followers"))
        tracks = self._tracks.current() or self._passing_index(self._track_recipe, snapshot, None)

        def batches() -> Iterator[pa.Table]:
            query = """SELECT source, playlist_id, title, description, owner, followers, observed_at,
                train_only, track_ids FROM playlists ORDER BY source, playlist_id"""
            with snapshot.connect(when) as db:
                for batch in db.sql(query).to_arrow_reader(size):
                    ids = batch["track_ids"].values.to_pylist()
                    rows = tracks.features(ids, microseconds(when, len(ids)) if when else None)
                    entries = pa.StructArray.from_arrays(
                        [each.combine_chunks() for each in rows.columns], rows.column_names
                    )
                    nested = pa.ListArray.from_arrays(batch["track_ids"].offsets, entries)
                    yield pa.table(batch.append_column("tracks", nested))

        return batches()

    def similar_tracks(self, track_id: str, k: int = 10) -> pa.Table:
        """The `k` tracks that sound most like this one or, if it has no audio, are tagged most alike."""
        track_id, k = str(track_id), _count(k)
        if (tracks := self._tracks.current()) and (nearest := tracks.similar(track_id, k)) is not None:
            return nearest
        with self._home.store.snapshot().connect() as db:
            known = (
                "SELECT track_id FROM stored.tracks UNION ALL SELECT track_id FROM stored.audio_embeddings"
            )
            if not scalar(db, f"SELECT ? IN ({known})", track_id):
                raise LinernotesError(f"There is no track {track_id!r}")
            catalog.create_macros(db, self._encoders.audio)
            query = (
                "SELECT track_id, title, artist, similarity::FLOAT AS similarity FROM similar_tracks(?, ?)"
            )
            return db.sql(query, params=[track_id, k]).to_arrow_table()

    def search_playlists(self, text: str, k: int = 10) -> pa.Table:
        """The `k` playlists that best fit some words: `source, playlist_id, title, similarity`."""
        return self._searcher.search(text, _count(k))

    def training_set(self, *, as_of: Time | None = None) -> TrainingData:
        """The playlists of now or of `as_of`, filtered and split by the home's settings."""
        snapshot = verified(self._home.store.layout, self._home.store.snapshot(), FEATURE_TABLES)
        with snapshot.connect(utc(as_of)) as db:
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
        with verified(store.layout, snapshot, TRAINING_TABLES).connect() as db:
            return _training_data(db, snapshot, training_set.encoders)

    @cached_property
    def _searcher(self) -> "Searcher":
        from linernotes.features.search.searcher import Searcher

        return Searcher(self._home.store)

    def _passing_index(
        self, recipe: Recipe[Loaded], snapshot: Snapshot, ids: list[str] | None, as_of: datetime | None = None
    ) -> Loaded:
        """A temporary index of these ids, or of all, for a read-only home or for an earlier time."""
        verified(self._home.store.layout, snapshot, recipe.tables)
        with tempfile.TemporaryDirectory(prefix="linernotes-") as folder, snapshot.connect(as_of) as db:
            recipe.write(db, Path(folder), ids and list(dict.fromkeys(ids)))
            return recipe.load([Path(folder)])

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


def _listed(ids: Iterable[str]) -> list[str]:
    if isinstance(ids, pa.Array | pa.ChunkedArray):
        ids = ids.to_pylist()
    return [ids] if isinstance(ids, str) else list(map(str, ids))


def _count(k: int, name: str = "k") -> int:
    if not isinstance(k, Integral) or k < 1:
        raise LinernotesError(f"{name} is {k!r}: ask for one result or more")
    return int(k)
