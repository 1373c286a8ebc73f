"""What a model reads about a playlist. Training and captioning both get it from here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.dataset.artist_shares import create_artist_shares
from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.stored import read_profiles
from linernotes.features.vectors.spool import Spool
from linernotes.settings.captions import ENGLISH, CaptionOptions
from linernotes.warehouse.queries import literal, sql_file

_VECTORS = ("audio", "tags", "artists")
_VECTORS_AT_ONCE = 16_384


@dataclass(frozen=True)
class EncoderVersions:
    audio: str
    tags: str
    audio_tags: bool = False
    """Whether the audio network's own tags are among the tag words."""

    @classmethod
    def of(cls, training_set: Mapping[str, Any]) -> "EncoderVersions":
        return cls(training_set["audio_encoder"], training_set["tag_encoder"], training_set["audio_tags"])

    def as_row(self) -> dict[str, Any]:
        return {"audio_encoder": self.audio, "tag_encoder": self.tags, "audio_tags": self.audio_tags}


@dataclass(frozen=True)
class PlaylistInputs:
    """What a model is given about one playlist. A modality that it lacks is None, never zeros."""

    audio: np.ndarray | None = None  # (distinct tracks with audio, audio dimensions)
    tags: np.ndarray | None = None  # (distinct known words, tag dimensions)
    artists: np.ndarray | None = None  # (1, 10)
    ranked_artists: list[str] = field(default_factory=list)
    tag_counts: dict[str, int] = field(default_factory=dict)  # tracks per tag, the commonest tags first
    tracks: list[str] = field(default_factory=list)  # distinct ids
    style: str | None = None  # the author to write like, on request: never in a test
    title: str | None = None  # to keep: never in a test
    hint: str | None = None
    profile: Profile = field(default_factory=Profile)
    rules: CaptionOptions = field(default_factory=CaptionOptions)  # the house's: never in a test
    language: str = ENGLISH
    rejected: frozenset[tuple[str, str]] = frozenset()  # by editors: each a language and a description

    @property
    def asked(self) -> str:
        """The title and hint that the user gave, as one text."""
        return ". ".join(filter(None, [self.title, self.hint]))

    @property
    def modalities(self) -> list[str]:
        vectors = [name for name in _VECTORS if getattr(self, name) is not None]
        return [*vectors, "tracks", "profile"] if self.tracks else vectors


def list_inputs(db: DuckDBPyConnection, playlists: str, encoders: EncoderVersions) -> pa.Table:
    """Lists which vectors each playlist of a relation has, with a digest of that.

    Tracks and words come sorted, so the order of a playlist's tracks changes nothing.
    """
    create_artist_shares(db, playlists)
    parameters = {"playlists": playlists, **encoders.as_row()}
    return db.sql(sql_file(__name__, "inputs"), params=parameters).to_arrow_table()


def load_inputs(
    db: DuckDBPyConnection, listed: pa.Table, encoders: EncoderVersions, spooled: Spool | None = None
) -> list[PlaylistInputs]:
    """Fetches the vectors for rows of `list_inputs`."""
    audio = _stack(listed["audio_track_ids"], spooled or _in_memory(_audio(db, listed, encoders)))
    words = _vectors(db, "tag_embeddings", "word", encoders.tags, listed["tag_words"])
    tags = _stack(listed["tag_words"], _in_memory(words))
    shares = [np.array([row], np.float32) if row else None for row in listed["artist_shares"].to_pylist()]
    artists, names, counts, tracks = (
        listed[column].to_pylist()
        for column in ("ranked_artists", "ranked_tags", "tag_counts", "distinct_track_ids")
    )
    tag_counts = [dict(zip(*pair, strict=True)) for pair in zip(names, counts, strict=True)]
    return list(map(PlaylistInputs, audio, tags, shares, artists, tag_counts, tracks))


def model_inputs(
    db: DuckDBPyConnection,
    listed: pa.Table,
    encoders: EncoderVersions,
    modalities: Collection[str] = _VECTORS,
    profiles: Sequence[Profile] | None = None,
) -> list[PlaylistInputs]:
    """Loads the inputs with each playlist's profile. Only the vectors among the `modalities` are read."""
    for name, column in (("audio", "audio_track_ids"), ("tags", "tag_words")):
        if name not in modalities:
            empty = pa.array([[]] * listed.num_rows, pa.list_(pa.string()))
            listed = listed.set_column(listed.column_names.index(column), column, empty)
    query = """SELECT (source, playlist_id), list((language, description)) FROM caption_reviews
        WHERE decision = 'rejected' AND NOT is_undone GROUP BY 1"""
    rejected = dict(db.sql(query).fetchall())
    keys = zip(listed["source"].to_pylist(), listed["playlist_id"].to_pylist(), strict=True)
    return [
        replace(given, profile=profile, rejected=frozenset(rejected.get(key, ())))
        for given, profile, key in zip(
            load_inputs(db, listed, encoders), profiles or read_profiles(db, listed), keys, strict=True
        )
    ]


def spool_audio(db: DuckDBPyConnection, listed: pa.Table, encoders: EncoderVersions) -> Spool:
    """Copies the rows' audio vectors to a temporary file, so that loading a few does not scan them all."""
    return Spool(_audio(db, listed, encoders))


def with_vectors(
    db: DuckDBPyConnection, listed: pa.Table, encoders: EncoderVersions, spooled: Spool | None = None
) -> pa.Table:
    """Adds the rows' vectors to them, as the columns `audio` and `tags`."""
    inputs = load_inputs(db, listed, encoders, spooled)
    shown = listed.drop_columns("inputs_hash")
    for name in ("audio", "tags"):
        sets = [None if (rows := getattr(given, name)) is None else list(rows) for given in inputs]
        shown = shown.append_column(name, pa.array(sets, pa.list_(pa.list_(pa.float32()))))
    return shown


def _audio(db: DuckDBPyConnection, listed: pa.Table, encoders: EncoderVersions) -> pa.RecordBatchReader:
    return _vectors(db, "audio_embeddings", "track_id", encoders.audio, listed["audio_track_ids"])


def _vectors(
    db: DuckDBPyConnection, table: str, key: str, version: str, wanted: pa.ChunkedArray
) -> pa.RecordBatchReader:
    db.register("gathered", pa.table({"keys": wanted}))
    return db.sql(f"""SELECT {key}, embedding::FLOAT[] FROM {table} WHERE encoder_version = {literal(version)}
        AND {key} IN (SELECT unnest(keys) FROM gathered)""").to_arrow_reader(_VECTORS_AT_ONCE)


def _in_memory(batches: pa.RecordBatchReader) -> dict[str, np.ndarray]:
    names, vectors = batches.read_all().columns
    return dict(zip(names.to_pylist(), vectors.to_numpy(), strict=True))


def _stack(wanted: pa.ChunkedArray, vectors: Spool | dict[str, np.ndarray]) -> list[np.ndarray | None]:
    return [np.stack([vectors[name] for name in names]) if names else None for names in wanted.to_pylist()]
